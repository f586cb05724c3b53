package dev.formwork.admin;

import java.util.ArrayList;
import java.util.List;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.PropertyNamingStrategies;
import tools.jackson.databind.annotation.JsonNaming;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/**
 * A request in full.
 *
 * @param error what the client was told, if it failed
 * @param droppedEvents those that there was no room to keep
 * @param earlierDiagnoses those that it had while it was live, and no longer has
 * @param messages the last of them, each cut to a readable length
 * @param body null if it is hidden, or too large to keep
 * @param seed the one that was used; null where sampling has no say
 */
@JsonNaming(PropertyNamingStrategies.SnakeCaseStrategy.class)
record RequestDetail(@JsonUnwrapped RequestSummary summary, @Nullable String error, List<ChoiceDetail> choices,
		List<LoggedEvent> events, int droppedEvents, List<Diagnosis> earlierDiagnoses, List<ShownMessage> messages,
		String path, @Nullable String body, @Nullable Long seed) {

	private static final JsonMapper EXACT = JsonMapper.builder()
		.enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
		.build();

	/**
	 * A command that sends the request again, or null if its body was not kept. The body
	 * goes to standard input, since an argument's length is limited. No line of JSON can
	 * be the word that ends it.
	 * @param needsKey whether to send a key, which the shell takes from a variable
	 */
	@Nullable String curl(String server, boolean needsKey) {
		String json = (this.body != null) ? withSeed(this.body) : null;
		if (json == null) {
			return null;
		}
		List<String> lines = new ArrayList<>(List.of("curl '" + (server + this.path).replace("'", "%27") + "'"));
		if (needsKey) {
			lines.add("-H \"Authorization: Bearer $OPENAI_API_KEY\"");
		}
		lines.add("-H 'Content-Type: application/json'");
		lines.add("--data-binary @- <<'JSON'\n" + json + "\nJSON\n");
		return String.join(" \\\n  ", lines);
	}

	/**
	 * Null if it is not JSON, as a body in another charset than UTF-8 is not. The shell
	 * could take that for commands.
	 */
	private @Nullable String withSeed(String sent) {
		String text = sent.replaceFirst("^\uFEFF", "").strip();
		try {
			return (EXACT.readTree(text) instanceof ObjectNode json && this.seed != null
					&& json.path("seed").asLong(-1) != this.seed) ? json.put("seed", this.seed).toString() : text;
		}
		catch (JacksonException _) {
			return null;
		}
	}

	record ShownMessage(String role, String content) {
	}

}
