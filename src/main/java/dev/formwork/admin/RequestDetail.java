package dev.formwork.admin;

import java.util.List;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import org.jspecify.annotations.Nullable;

/**
 * A request in full.
 *
 * @param error what the client was told, if it failed
 * @param messages the last of them, each cut to a readable length
 * @param body null if it is hidden, or too large to keep
 */
record RequestDetail(@JsonUnwrapped RequestSummary summary, @Nullable String error, List<ChoiceDetail> choices,
		List<LoggedEvent> events, List<Turn> messages, String path, @Nullable String body) {

	/** A command that sends the request again, or null if its body was not kept. */
	@Nullable String curl(String server) {
		return (this.body != null) ? "curl %s \\\n  -H 'Content-Type: application/json' \\\n  --data-raw %s"
			.formatted(shellWord(server + this.path), shellWord(this.body.strip())) : null;
	}

	private static String shellWord(String text) {
		return "'" + text.replace("'", "'\\''") + "'";
	}

	record Turn(String role, String content) {
	}

}
