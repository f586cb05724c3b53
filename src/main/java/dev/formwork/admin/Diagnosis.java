package dev.formwork.admin;

import com.fasterxml.jackson.annotation.JsonValue;

/**
 * A reason why a request may be stuck. It is advice only: nothing is ever cut because of
 * one.
 */
record Diagnosis(Kind kind, String message, String advice) {

	/** A request that has several is listed under the first. */
	enum Kind {

		CLIENT_NOT_READING("Client not reading"), WAITING_TOO_LONG("Waiting too long"), NO_TOKEN("No token"),
		WHITESPACE_RUN("Whitespace run"), REPETITION("Repetition"), FIGHTING_MASK("Fighting the mask"),
		ENDLESS_STRING("String does not end"), ENDLESS_ARRAY("Array does not end");

		private final String title;

		Kind(String title) {
			this.title = title;
		}

		public String title() {
			return this.title;
		}

		@JsonValue
		String code() {
			return Wording.code(this);
		}

	}

}
