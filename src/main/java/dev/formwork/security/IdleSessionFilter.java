package dev.formwork.security;

import java.io.IOException;
import java.util.concurrent.TimeUnit;

import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpSession;

import org.springframework.web.filter.OncePerRequestFilter;

/**
 * Ends a session that only polls. The container counts each poll of an open page as a
 * use, so its own timeout would never pass.
 */
final class IdleSessionFilter extends OncePerRequestFilter {

	private static final String LAST_USE = IdleSessionFilter.class.getName();

	@Override
	protected void doFilterInternal(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
			throws ServletException, IOException {
		HttpSession session = request.getSession(false);
		try {
			if (session != null) {
				countOrEnd(session, request);
			}
		}
		catch (IllegalStateException _) {
			// Another tab has just ended the session.
		}
		chain.doFilter(request, response);
	}

	private static void countOrEnd(HttpSession session, HttpServletRequest request) {
		long now = System.currentTimeMillis();
		long lastUse = (session.getAttribute(LAST_USE) instanceof Long time) ? time : session.getCreationTime();
		if (session.getMaxInactiveInterval() > 0
				&& now - lastUse > TimeUnit.SECONDS.toMillis(session.getMaxInactiveInterval())) {
			session.invalidate();
		}
		else if (!request.getMethod().equals("GET") || !DashboardRoutes.isFromScript(request)) {
			session.setAttribute(LAST_USE, now);
		}
	}

}
