package dev.formwork.security;

import java.io.IOException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;

import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;

/**
 * Leads a browser to the login form and back to the page it wanted, and asks a script for
 * HTTP Basic. That page travels in the parameter {@code next}, so that nobody gets a
 * session without the password.
 */
final class LoginFlow {

	private static final String NEXT = "next";

	/** Anyone can write {@code next}, so it may only name a page of the dashboard. */
	private static final Pattern PAGE = Pattern.compile(DashboardRoutes.HOME + "(/[\\w/-]*)?(\\?[\\w=&%+.*-]*)?");

	private LoginFlow() {
	}

	static void start(HttpServletRequest request, HttpServletResponse response) throws IOException {
		boolean dashboard = DashboardRoutes.PAGES.matches(request);
		String accepted = request.getHeader(HttpHeaders.ACCEPT);
		if (dashboard && DashboardRoutes.isFromScript(request)) {
			// A plain redirect would have htmx draw the form inside the page that is
			// polling.
			response.setHeader("HX-Redirect", form(request, "ended&", currentPage(request)));
			Refusal.send(response, HttpStatus.UNAUTHORIZED, "login_required", "The session has ended. Log in again.");
		}
		else if (dashboard && accepted != null && accepted.startsWith(MediaType.TEXT_HTML_VALUE)
				&& request.getHeader(HttpHeaders.AUTHORIZATION) == null) {
			String query = request.getQueryString();
			toForm(request, response, "", request.getServletPath() + ((query != null) ? "?" + query : ""));
		}
		else {
			askForBasic(response);
		}
	}

	static void askForBasic(HttpServletResponse response) throws IOException {
		response.setHeader(HttpHeaders.WWW_AUTHENTICATE, "Basic realm=\"Formwork admin\", charset=\"UTF-8\"");
		Refusal.send(response, HttpStatus.UNAUTHORIZED, "login_required", "This needs the user 'admin' and "
				+ AccessProperties.ADMIN_PASSWORD + ", sent as HTTP Basic. An API key opens only /v1.");
	}

	static void succeed(HttpServletRequest request, HttpServletResponse response) throws IOException {
		response.sendRedirect(request.getContextPath() + next(request));
	}

	static void fail(HttpServletRequest request, HttpServletResponse response) throws IOException {
		toForm(request, response, "error&", next(request));
	}

	static void end(HttpServletRequest request, HttpServletResponse response) throws IOException {
		response.sendRedirect(request.getContextPath() + DashboardRoutes.LOGIN_PAGE + "?logout");
	}

	private static void toForm(HttpServletRequest request, HttpServletResponse response, String flags, String next)
			throws IOException {
		response.sendRedirect(form(request, flags, next));
	}

	private static String form(HttpServletRequest request, String flags, String next) {
		return request.getContextPath() + DashboardRoutes.LOGIN_PAGE + "?" + flags + NEXT + "="
				+ URLEncoder.encode(next, StandardCharsets.UTF_8);
	}

	/** The page whose script has sent a request. */
	private static String currentPage(HttpServletRequest request) {
		String url = Objects.requireNonNullElse(request.getHeader("HX-Current-URL"), "");
		Matcher page = PAGE.matcher(url.replaceFirst("^\\w+://[^/]*", ""));
		return page.find() ? page.group() : DashboardRoutes.HOME;
	}

	private static String next(HttpServletRequest request) {
		String next = request.getParameter(NEXT);
		return (next != null && PAGE.matcher(next).matches()) ? next : DashboardRoutes.HOME;
	}

}
