package dev.formwork.admin;

import java.util.List;

import dev.formwork.support.Internal;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;

import org.springframework.http.HttpHeaders;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.ModelAttribute;

/**
 * The base of the dashboard's controllers. Each page has a part named {@code live}, which
 * htmx polls from the page's own address.
 */
@Internal
public abstract class DashboardPages {

	private static final int SHOWN_ROWS = 200;

	@ModelAttribute
	protected void everyPage(Model model, HttpServletRequest http, HttpServletResponse response) {
		response.setHeader(HttpHeaders.CACHE_CONTROL, "no-store");
		model.addAttribute("words", Wording.FOR_TEMPLATES)
			// Only the login form makes a session. HTTP Basic does not.
			.addAttribute("inSession", http.getSession(false) != null);
	}

	protected static String view(String page, HttpServletRequest http) {
		return isPoll(http) ? page + " :: live" : page;
	}

	protected static <T> List<T> firstRows(List<T> rows) {
		return rows.subList(0, Math.min(rows.size(), SHOWN_ROWS));
	}

	protected static boolean isPoll(HttpServletRequest http) {
		return http.getHeader("HX-Request") != null;
	}

}
