package dev.formwork.admin;

import org.jspecify.annotations.Nullable;

/** An error in the format that the rest of the API has. */
record Refusal(Detail error) {

	static Refusal of(String code, @Nullable String param, String message) {
		return new Refusal(new Detail(message, "invalid_request_error", param, code));
	}

	record Detail(String message, String type, @Nullable String param, String code) {
	}

}
