package dev.formwork.security;

import java.io.IOException;
import java.util.Set;

import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;

import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.security.web.util.matcher.RequestMatcher;
import org.springframework.web.filter.OncePerRequestFilter;

/**
 * Stops pages of other sites from using this server through an operator's browser.
 * <p>
 * A browser states where a request comes from in {@code Origin} and {@code
 * Sec-Fetch-Site}, which a page cannot set. A form on another site that posts here is
 * therefore refused. Programs such as curl send neither header, so they pass without a
 * CSRF token.
 * <p>
 * A page that uses DNS rebinding counts as same-origin and passes this filter. It has no
 * credentials, though, and on routes that need none {@link HostFilter} refuses it.
 */
final class CrossSiteFilter extends OncePerRequestFilter {

	private static final Set<String> SAFE_METHODS = Set.of("GET", "HEAD", "OPTIONS");

	private final RequestMatcher allowedOrigin;

	private final Refusals refusals;

	/**
	 * @param allowedOrigin the requests from other sites that are let through
	 */
	CrossSiteFilter(RequestMatcher allowedOrigin, Refusals refusals) {
		this.refusals = refusals;
		this.allowedOrigin = allowedOrigin;
	}

	@Override
	protected void doFilterInternal(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
			throws ServletException, IOException {
		if (isForeign(request) && !this.allowedOrigin.matches(request)) {
			refuse(request, response, "A page from another origin may not use this server. "
					+ AccessProperties.ALLOWED_ORIGINS + " can open /v1 to one.");
		}
		else if (isDashboardAction(request) && !DashboardRoutes.isFromScript(request)) {
			// This holds even in a browser that names no origin.
			refuse(request, response,
					"Only the dashboard posts here. Scripts post to /actuator/decoding/{id} or /actuator/models.");
		}
		else {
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
			// Another site may link here, but not load a reply as its script or image.
			boolean link = isSafe(request) && "navigate".equals(request.getHeader("Sec-Fetch-Mode"));
			return site != null && !site.equals("none") && !link;
		}
		// Either scheme, since a proxy may have terminated TLS.
		String host = request.getHeader(HttpHeaders.HOST);
		return !origin.equalsIgnoreCase("http://" + host) && !origin.equalsIgnoreCase("https://" + host);
	}

	private static boolean isDashboardAction(HttpServletRequest request) {
		return !isSafe(request) && DashboardRoutes.PAGES.matches(request) && !DashboardRoutes.LOGIN.matches(request)
				&& !DashboardRoutes.LOGOUT.matches(request);
	}

	private static boolean isSafe(HttpServletRequest request) {
		return SAFE_METHODS.contains(request.getMethod());
	}

	private void refuse(HttpServletRequest request, HttpServletResponse response, String message) {
		this.refusals.send(request, response, HttpStatus.FORBIDDEN, "cross_site_request", message);
	}

}
