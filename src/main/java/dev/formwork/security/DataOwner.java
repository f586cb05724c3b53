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

	private DataOwner() {
	}

	static void assign(HttpServletRequest request, String fingerprint) {
		request.setAttribute(ATTRIBUTE, fingerprint);
	}

	/** All requests without a key have the same owner. */
	public static String of(HttpServletRequest request) {
		return (request.getAttribute(ATTRIBUTE) instanceof String fingerprint) ? fingerprint : "no-key";
	}

}
