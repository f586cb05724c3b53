package dev.formwork.security;

import jakarta.servlet.http.HttpServletRequest;

import org.springframework.security.web.firewall.FirewalledRequest;
import org.springframework.security.web.firewall.StrictHttpFirewall;
import org.springframework.stereotype.Component;

/**
 * Refuses ambiguous paths, and nothing else. Tomcat has checked the method and the
 * headers, and Spring's strict rules for those would refuse a User-Agent in UTF-8.
 */
@Component
class Firewall extends StrictHttpFirewall {

	Firewall() {
		setUnsafeAllowAnyHttpMethod(true);
		setAllowedHeaderValues((_) -> true);
		setAllowedParameterNames((_) -> true);
	}

	@Override
	public FirewalledRequest getFirewalledRequest(HttpServletRequest request) {
		return asksForModel(request) ? new Unchecked(request) : super.getFirewalledRequest(request);
	}

	/**
	 * A model's id has a slash, escaped or not, and may be any folder's path. Whatever
	 * follows this prefix, the request needs a key and goes to the one route that has it.
	 */
	private static boolean asksForModel(HttpServletRequest request) {
		return request.getRequestURI().startsWith(request.getContextPath() + "/v1/models/");
	}

	private static final class Unchecked extends FirewalledRequest {

		Unchecked(HttpServletRequest request) {
			super(request);
		}

		@Override
		public void reset() {
		}

	}

}
