package dev.formwork.security;

import dev.formwork.support.Internal;
import jakarta.servlet.http.HttpServletRequest;

/**
 * Names whose stored data a request may reach. The name comes from the API key's value,
 * so it is the same on every replica, and survives a change to the list of keys.
 */
@Internal
public final class DataOwner {

	private static final String ATTRIBUTE = DataOwner.class.getName();

	private static final String LABEL = ATTRIBUTE + ".label";

	private DataOwner() {
	}

	static void assign(HttpServletRequest request, String fingerprint, String label) {
		request.setAttribute(ATTRIBUTE, fingerprint);
		request.setAttribute(LABEL, label);
	}

	/** How the dashboard names a request's key; empty if it has none that is valid. */
	public static String labelOf(HttpServletRequest request) {
		return (request.getAttribute(LABEL) instanceof String label) ? label : "";
	}

	/** All requests without a key have the same owner. */
	public static String of(HttpServletRequest request) {
		return (request.getAttribute(ATTRIBUTE) instanceof String fingerprint) ? fingerprint : "no-key";
	}

}
