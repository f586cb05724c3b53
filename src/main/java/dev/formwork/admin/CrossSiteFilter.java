package dev.formwork.admin;

import java.io.IOException;
import java.util.Set;

import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import tools.jackson.databind.json.JsonMapper;

import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.stereotype.Component;
import org.springframework.web.filter.OncePerRequestFilter;

/**
 * Keeps other sites' pages from using this server through an operator's browser. Browsers
 * name the page behind such a request in headers that the page cannot set. Scripts send
 * none of them, and so need no token.
 */
@Component
@Order(Ordered.HIGHEST_PRECEDENCE + 20)
class CrossSiteFilter extends OncePerRequestFilter {

	private static final Set<String> SAFE_METHODS = Set.of("GET", "HEAD", "OPTIONS");

	/** No markup that gets into a page can run, and no other site can frame one. */
	private static final String POLICY = "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'";

	private final JsonMapper json;

	CrossSiteFilter(JsonMapper json) {
		this.json = json;
	}

	@Override
	protected void doFilterInternal(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
			throws ServletException, IOException {
		boolean dashboard = (request.getServletPath() + "/").startsWith("/admin/");
		if (isForeign(request)) {
			refuse(response, "A page from another origin may not use this server.");
		}
		else if (dashboard && !SAFE_METHODS.contains(request.getMethod()) && request.getHeader("HX-Request") == null) {
			// No form can send that header, not even in a browser that names no origin.
			refuse(response, "Only the dashboard posts here. Scripts post to /actuator/decoding/{id}.");
		}
		else {
			if (dashboard) {
				response.setHeader("Content-Security-Policy", POLICY);
				response.setHeader("X-Content-Type-Options", "nosniff");
			}
			chain.doFilter(request, response);
		}
	}

	private static boolean isForeign(HttpServletRequest request) {
		String origin = request.getHeader(HttpHeaders.ORIGIN);
		String site = request.getHeader("Sec-Fetch-Site");
		if ("same-origin".equals(site)) {
			// Behind a proxy that rewrites Host, only the browser can tell.
			return false;
		}
		if (origin == null) {
			return site != null && !site.equals("none") && !SAFE_METHODS.contains(request.getMethod());
		}
		// Either scheme, since a proxy may have taken the TLS off.
		String host = request.getHeader(HttpHeaders.HOST);
		return !origin.equalsIgnoreCase("http://" + host) && !origin.equalsIgnoreCase("https://" + host);
	}

	private void refuse(HttpServletResponse response, String message) throws IOException {
		response.setStatus(HttpStatus.FORBIDDEN.value());
		response.setContentType(MediaType.APPLICATION_JSON_VALUE);
		response.setHeader("x-should-retry", "false");
		response.getOutputStream().write(this.json.writeValueAsBytes(Refusal.of("cross_site_request", null, message)));
	}

}
