package dev.formwork.security;

import jakarta.servlet.http.HttpServletRequest;

import org.springframework.http.HttpMethod;
import org.springframework.security.web.servlet.util.matcher.PathPatternRequestMatcher;
import org.springframework.security.web.util.matcher.RequestMatcher;

/** The dashboard's paths, and how to recognise a request from its scripts. */
final class DashboardRoutes {

	static final String HOME = "/admin";

	static final String LOGIN_PAGE = HOME + "/login";

	static final RequestMatcher PAGES = PathPatternRequestMatcher.pathPattern(HOME + "/**");

	static final RequestMatcher LOGIN = PathPatternRequestMatcher.pathPattern(HttpMethod.POST, LOGIN_PAGE);

	static final RequestMatcher LOGOUT = PathPatternRequestMatcher.pathPattern(HttpMethod.POST, HOME + "/logout");

	private DashboardRoutes() {
	}

	/**
	 * The dashboard's scripts send a header that no form or link can, and that another
	 * site's script cannot send with the admin's cookie.
	 */
	static boolean isFromScript(HttpServletRequest request) {
		return request.getHeader("HX-Request") != null;
	}

}
