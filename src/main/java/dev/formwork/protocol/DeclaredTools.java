package dev.formwork.protocol;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;

import dev.formwork.constraint.FallbackEvent;
import dev.formwork.constraint.OutputSpec;
import dev.formwork.constraint.OutputSpec.Tool;
import dev.formwork.constraint.OutputSpec.ToolUse;
import dev.formwork.support.Internal;
import dev.formwork.web.ApiException;
import dev.formwork.web.JsonFields;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** Collects a request's tools, from which {@code tool_choice} then selects. */
@Internal
public final class DeclaredTools {

	/** Wider than OpenAI's rule, but nothing that would need escaping in a call. */
	private static final Pattern NAME = Pattern.compile("[^\"\\\\{}\\p{Cc}\\p{Cs}]{1,256}");

	private final Map<String, Tool> tools = new LinkedHashMap<>();

	private final List<FallbackEvent> skipped = new ArrayList<>();

	/**
	 * Adds a tool, and refuses a name that is invalid or taken.
	 * @param param where the object with the tool's name stands in the request
	 */
	public void add(Tool tool, String param) {
		if (this.tools.putIfAbsent(requireName(tool.name(), param), tool) != null) {
			throw ApiException.invalid(param + ".name", "repeats the name " + ApiException.quote(tool.name()));
		}
	}

	public static String requireName(@Nullable String name, String param) {
		if (name == null || name.isBlank() || !NAME.matcher(name).matches()) {
			throw ApiException.invalid(param + ".name",
					"must have 1 to 256 characters, with no quote, backslash, brace or control character");
		}
		return name;
	}

	/** A tool's parameters. One that declares none takes no arguments. */
	public static OutputSpec.Schema parameters(@Nullable JsonNode sent, @Nullable Boolean strict, String param) {
		ObjectNode none = JsonNodeFactory.instance.objectNode().put("type", "object");
		none.putObject("properties");
		return new OutputSpec.Schema(
				Objects.requireNonNullElse(JsonFields.present(sent), none.put("additionalProperties", false)),
				Boolean.TRUE.equals(strict), param);
	}

	/**
	 * Notes a tool that the protocol's own servers would run or define, such as a web
	 * search.
	 */
	public void skipHosted(String type) {
		this.skipped.add(new FallbackEvent(FallbackEvent.Type.TOOL_SKIPPED, "",
				"The hosted tool " + ApiException.quote(type) + " is not offered here, so the model was not shown it"));
	}

	public static ApiException hostedToolForced(String param, String type) {
		return ApiException.unsupported(param,
				"The hosted tool " + ApiException.quote(type) + " is not offered here, so it cannot be forced.");
	}

	public ToolSelection none() {
		return new ToolSelection(List.of(), new ToolUse(false, false), count(), List.of());
	}

	public ToolSelection all(ToolUse use) {
		return among(this.tools.keySet(), use);
	}

	public ToolSelection among(Set<String> names, ToolUse use) {
		for (String name : names) {
			if (!this.tools.containsKey(name)) {
				throw ApiException.invalid("tool_choice",
						"names " + ApiException.quote(name) + ", which is not in 'tools'");
			}
		}
		if (use.required() && names.isEmpty()) {
			throw ApiException.invalid("tool_choice", "requires a call, but there is no tool to call"
					+ (this.skipped.isEmpty() ? "" : ", since hosted tools are not offered here"));
		}
		return new ToolSelection(this.tools.values().stream().filter((tool) -> names.contains(tool.name())).toList(),
				use, count(), List.copyOf(this.skipped));
	}

	/** Exactly one call, to this tool. */
	public ToolSelection forcing(String name) {
		ToolSelection one = among(Set.of(name), new ToolUse(true, false));
		return new ToolSelection(one.tools(), one.use(), count(), List.of());
	}

	private int count() {
		return this.tools.size() + this.skipped.size();
	}

}
