package dev.formwork.security;

import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;

import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.util.StringUtils;
import org.springframework.web.filter.OncePerRequestFilter;

/**
 * Grants the client role to a request with a valid API key, and refuses one that has only
 * wrong keys. The principal is named by the key's place in the list, such as "key 2", and
 * never by its value.
 */
final class ApiKeyFilter extends OncePerRequestFilter {

	private static final String SCHEME = "Bearer ";

	private final Secrets keys;

	private final Refusals refusals;

	ApiKeyFilter(List<String> keys, Refusals refusals) {
		this.keys = new Secrets(keys);
		this.refusals = refusals;
	}

	@Override
	protected void doFilterInternal(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
			throws ServletException, IOException {
		String header = request.getHeader(HttpHeaders.AUTHORIZATION);
		String bearer = (header != null && StringUtils.startsWithIgnoreCase(header, SCHEME))
				? header.substring(SCHEME.length()) : null;
		// Anthropic's clients may send both headers, each from a variable of its own.
		List<String> sent = Stream.of(bearer, request.getHeader("x-api-key"))
			.filter(Objects::nonNull)
			.map(String::strip)
			.toList();
		if (!sent.isEmpty()) {
			int key = sent.stream().mapToInt(this.keys::indexOf).filter((index) -> index >= 0).findFirst().orElse(-1);
			if (key < 0) {
				refuse(request, response,
						"The API key is not one of this server's (" + AccessProperties.API_KEYS + ").");
				return;
			}
			String label = "key " + (key + 1);
			AccessRole.CLIENT.grantAs(label);
			DataOwner.assign(request, this.keys.fingerprint(key), label);
		}
		chain.doFilter(request, response);
	}

	void askForKey(HttpServletRequest request, HttpServletResponse response) {
		refuse(request, response,
				"This server needs an API key, sent as 'Authorization: Bearer <key>' or 'x-api-key: <key>'.");
	}

	private void refuse(HttpServletRequest request, HttpServletResponse response, String message) {
		response.setHeader(HttpHeaders.WWW_AUTHENTICATE, "Bearer realm=\"Formwork API\"");
		this.refusals.send(request, response, HttpStatus.UNAUTHORIZED, "invalid_api_key", message);
	}

}
