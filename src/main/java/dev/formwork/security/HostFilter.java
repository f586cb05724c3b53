package dev.formwork.security;

import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Pattern;

import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;

import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.web.filter.OncePerRequestFilter;

/**
 * Guards routes that need no credentials against DNS rebinding.
 * <p>
 * If a site points its own name at this machine, the browser treats its pages and this
 * server as one origin. Only the {@code Host} header, which still holds that name, shows
 * the difference. So the header must be an allowed name, an IP address or {@code
 * localhost}. No other site can rebind the last two.
 */
final class HostFilter extends OncePerRequestFilter {

	private static final Pattern NOT_REBINDABLE = Pattern
		.compile("(.*\\.)?localhost|\\d{1,3}(\\.\\d{1,3}){3}|\\[[0-9a-f:.]+]");

	private static final Pattern ROOT_AND_PORT = Pattern.compile("\\.?(:\\d*)?$");

	private final List<String> allowed;

	private final Refusals refusals;

	HostFilter(List<String> allowed, Refusals refusals) {
		this.refusals = refusals;
		this.allowed = allowed;
	}

	@Override
	protected void doFilterInternal(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
			throws ServletException, IOException {
		// The Host header is preferred, since the server name may come from X-Forwarded-
		// Host, which a page can set.
		String host = Objects.requireNonNullElse(request.getHeader(HttpHeaders.HOST), request.getServerName());
		String name = ROOT_AND_PORT.matcher(host.toLowerCase(Locale.ROOT)).replaceFirst("");
		if (NOT_REBINDABLE.matcher(name).matches() || this.allowed.stream().anyMatch((entry) -> covers(entry, name))) {
			chain.doFilter(request, response);
		}
		else {
			this.refusals.send(request, response, HttpStatus.FORBIDDEN, "host_not_allowed",
					"This server does not answer to the name '" + name + "'. If that name is yours, add it to "
							+ AccessProperties.ALLOWED_HOSTS + ".");
		}
	}

	private static boolean covers(String entry, String name) {
		return entry.startsWith("*.") ? name.endsWith(entry.substring(1)) : name.equals(entry);
	}

}
