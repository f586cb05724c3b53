package dev.formwork.web;

import java.io.IOException;

import dev.formwork.generation.Ids;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;

import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.stereotype.Component;
import org.springframework.web.filter.OncePerRequestFilter;

/**
 * Gives every reply headers with the id under which its request is logged, and the name
 * of the replica whose log that is.
 */
@Component
@Order(Ordered.HIGHEST_PRECEDENCE)
class RequestIdFilter extends OncePerRequestFilter {

	static final String HEADER = "x-request-id";

	static final String PREFIX = "req_";

	private static final String REPLICA_HEADER = "x-formwork-replica";

	private final String replica;

	RequestIdFilter(ReplicaProperties properties) {
		this.replica = properties.replica();
	}

	@Override
	protected void doFilterInternal(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
			throws ServletException, IOException {
		String id = Ids.next(PREFIX);
		response.setHeader(HEADER, id);
		// Anthropic's clients read it under this name.
		response.setHeader("request-id", id);
		response.setHeader(REPLICA_HEADER, this.replica.isEmpty() ? ownAddress(request) : this.replica);
		chain.doFilter(request, response);
	}

	/**
	 * The address and port are used, since a host name needs a look-up and is the same
	 * for two servers on one host.
	 */
	private static String ownAddress(HttpServletRequest request) {
		String address = request.getLocalAddr();
		return (address.contains(":") ? "[" + address + "]" : address) + ":" + request.getLocalPort();
	}

}
