package dev.formwork.admin;

import java.util.ArrayList;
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
		List<LoggedEvent> events, List<ShownMessage> messages, String path, @Nullable String body) {

	/**
	 * A command that sends the request again, or null if its body was not kept.
	 * @param needsKey whether to send a key, which the shell takes from a variable
	 */
	@Nullable String curl(String server, boolean needsKey) {
		if (this.body == null) {
			return null;
		}
		List<String> lines = new ArrayList<>(List.of("curl " + shellWord(server + this.path)));
		if (needsKey) {
			lines.add("-H \"Authorization: Bearer $OPENAI_API_KEY\"");
		}
		lines.add("-H 'Content-Type: application/json'");
		lines.add("--data-raw " + shellWord(this.body.strip()));
		return String.join(" \\\n  ", lines);
	}

	private static String shellWord(String text) {
		return "'" + text.replace("'", "'\\''") + "'";
	}

	record ShownMessage(String role, String content) {
	}

}
