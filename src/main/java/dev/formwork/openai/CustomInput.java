package dev.formwork.openai;

import java.util.Locale;

import dev.formwork.cfg.syntax.GrammarSource;
import dev.formwork.constraint.OutputSpec;
import dev.formwork.support.Internal;
import dev.formwork.web.ApiException;
import dev.formwork.web.JsonFields;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * The input of one call to a custom tool. The client has it as plain text, and the model
 * writes it as the arguments <code>{"input": "..."}</code>, as it was trained to.
 */
@Internal
public final class CustomInput {

	private static final String KEY = "input";

	/** The arguments that have come and have not been decoded. */
	private final StringBuilder pending = new StringBuilder();

	private Part part = Part.BEFORE;

	static OutputSpec.Schema parameters(@Nullable JsonNode format, String param) {
		ObjectNode schema = JsonNodeFactory.instance.objectNode().put("type", "object");
		schema.putObject("properties").putObject(KEY).put("type", "string");
		schema.put("additionalProperties", false).putArray("required").add(KEY);
		return new OutputSpec.Schema(schema, false, param, grammar(JsonFields.present(format), param));
	}

	private static @Nullable GrammarSource grammar(@Nullable JsonNode format, String param) {
		String type = (format != null) ? JsonFields.string(format, "type", param) : "text";
		if (format == null || type.equals("text")) {
			return null;
		}
		if (!type.equals("grammar")) {
			throw ApiException.invalid(param + ".type", "must be text or grammar, not " + ApiException.quote(type));
		}
		// Chat has one more object around what Responses has in the format itself.
		JsonNode grammar = format.has(type) ? format.get(type) : format;
		String at = format.has(type) ? param + "." + type : param;
		String syntax = JsonFields.string(grammar, "syntax", at);
		return new GrammarSource(switch (syntax) {
			case "lark" -> GrammarSource.Syntax.LARK;
			case "regex" -> GrammarSource.Syntax.REGEX;
			default ->
				throw ApiException.invalid(at + ".syntax", "must be lark or regex, not " + ApiException.quote(syntax));
		}, JsonFields.string(grammar, "definition", at));
	}

	public static String toArguments(String input) {
		return JsonNodeFactory.instance.objectNode().put(KEY, input).toString();
	}

	/**
	 * Takes more of the arguments, and returns as much more of the input as they decide.
	 */
	public String append(String arguments) {
		this.pending.append(arguments);
		if (this.part == Part.BEFORE) {
			int colon = this.pending.indexOf(":");
			int quote = (colon < 0) ? -1 : this.pending.indexOf("\"", colon);
			this.pending.delete(0, quote + 1);
			this.part = (quote < 0) ? Part.BEFORE : Part.INSIDE;
		}
		if (this.part != Part.INSIDE) {
			return "";
		}
		int end = 0;
		while (end < this.pending.length() && this.pending.charAt(end) != '"'
				&& end + lengthAt(end) <= this.pending.length()) {
			end += lengthAt(end);
		}
		this.part = (end < this.pending.length() && this.pending.charAt(end) == '"') ? Part.AFTER : Part.INSIDE;
		String text = JsonMapper.shared().readTree('"' + this.pending.substring(0, end) + '"').stringValue();
		this.pending.delete(0, end);
		return text;
	}

	/**
	 * The length of the character or escape at a place. A surrogate pair's two escapes
	 * count as one.
	 */
	private int lengthAt(int at) {
		String start = this.pending.substring(at, Math.min(at + 4, this.pending.length())).toLowerCase(Locale.ROOT);
		if (!start.startsWith("\\u")) {
			return start.startsWith("\\") ? 2 : 1;
		}
		return start.matches("..d[89ab]") ? 12 : 6;
	}

	private enum Part {

		BEFORE, INSIDE, AFTER

	}

}
