package dev.formwork.security;

import java.io.IOException;
import java.util.List;

import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;

import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.util.StringUtils;
import org.springframework.web.filter.OncePerRequestFilter;

/**
 * Grants the client role to a request with a valid API key, and refuses a wrong key. The
 * principal is named by the key's place in the list, such as "key 2", and never by its
 * value.
 */
final class ApiKeyFilter extends OncePerRequestFilter {

	private static final String SCHEME = "Bearer ";

	private final Secrets keys;

	ApiKeyFilter(List<String> keys) {
		this.keys = new Secrets(keys);
	}

	@Override
	protected void doFilterInternal(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
			throws ServletException, IOException {
		String header = request.getHeader(HttpHeaders.AUTHORIZATION);
		if (header != null && StringUtils.startsWithIgnoreCase(header, SCHEME)) {
			int key = this.keys.indexOf(header.substring(SCHEME.length()).strip());
			if (key < 0) {
				refuse(response, "The API key is not one of this server's (" + AccessProperties.API_KEYS + ").");
				return;
			}
			AccessRole.CLIENT.grantAs("key " + (key + 1));
		}
		chain.doFilter(request, response);
	}

	static void askForKey(HttpServletResponse response) throws IOException {
		refuse(response, "This server needs an API key, sent as 'Authorization: Bearer <key>'.");
	}

	private static void refuse(HttpServletResponse response, String message) throws IOException {
		response.setHeader(HttpHeaders.WWW_AUTHENTICATE, "Bearer realm=\"Formwork API\"");
		Refusal.send(response, HttpStatus.UNAUTHORIZED, "invalid_api_key", message);
	}

}
