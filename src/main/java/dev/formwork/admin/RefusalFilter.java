package dev.formwork.admin;

import java.io.IOException;
import java.time.Instant;
import java.util.Set;

import dev.formwork.security.DataOwner;
import jakarta.servlet.FilterChain;
import jakarta.servlet.RequestDispatcher;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;

import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.stereotype.Component;
import org.springframework.web.filter.OncePerRequestFilter;

/**
 * Puts the requests that are refused before they have a trace into the log and the
 * history.
 */
@Component
@Order(Ordered.HIGHEST_PRECEDENCE + 10)
class RefusalFilter extends OncePerRequestFilter {

	private static final Set<String> GENERATING = Set.of("/v1/chat/completions", "/v1/completions", "/v1/responses",
			"/v1/decisions", "/v1/messages");

	private final RequestLog log;

	private final RequestBoard board;

	private final RequestReader reader;

	RefusalFilter(RequestLog log, RequestBoard board, RequestReader reader) {
		this.log = log;
		this.board = board;
		this.reader = reader;
	}

	@Override
	protected boolean shouldNotFilter(HttpServletRequest request) {
		return !request.getMethod().equals("POST") || !GENERATING.contains(request.getServletPath());
	}

	@Override
	protected void doFilterInternal(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
			throws ServletException, IOException {
		String id = String.valueOf(response.getHeader("x-request-id"));
		String path = request.getServletPath();
		Instant arrival = Instant.now();
		try {
			chain.doFilter(request, response);
		}
		finally {
			if (this.log.refusedIfUntraced(id, response.getStatus())) {
				this.board.addRefusal(this.reader.refusal(id, path, DataOwner.labelOf(request), arrival,
						response.getStatus(), (String) request.getAttribute(RequestDispatcher.ERROR_MESSAGE)));
			}
		}
	}

}
