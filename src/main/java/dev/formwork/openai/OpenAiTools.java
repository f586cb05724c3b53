package dev.formwork.openai;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import dev.formwork.constraint.OutputSpec;
import dev.formwork.protocol.DeclaredTools;
import dev.formwork.protocol.ToolSelection;
import dev.formwork.support.Internal;
import dev.formwork.web.ApiException;
import dev.formwork.web.JsonFields;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

import org.springframework.util.LinkedMultiValueMap;
import org.springframework.util.MultiValueMap;
import org.springframework.util.StringUtils;

/**
 * One request's tools, between OpenAI's kinds of them and the plain functions that models
 * know. The function {@code find} in the namespace {@code crm} is {@code crm.find} to the
 * model, and a custom tool is a function of its {@link CustomInput}.
 */
@Internal
public final class OpenAiTools {

	/** Where OpenAI's models see the tools that have no namespace. */
	private static final String DEFAULT_NAMESPACE = "functions";

	private final DeclaredTools declared = new DeclaredTools();

	/** By the name that the model sees. */
	private final Map<String, ClientTool> asSent = new HashMap<>();

	/**
	 * The names that the model sees, by the client's names of the tools and of their
	 * namespaces.
	 */
	private final MultiValueMap<String, String> byOwnName = new LinkedMultiValueMap<>();

	private final MultiValueMap<String, String> inNamespace = new LinkedMultiValueMap<>();

	public OpenAiTools(@Nullable List<ToolDefinition> definitions) {
		for (int i = 0; definitions != null && i < definitions.size(); i++) {
			add(definitions.get(i), null, "", "tools[" + i + "]");
		}
	}

	/** Adds the tools that an item of the input lists. */
	public void addAll(@Nullable JsonNode tools, String param) {
		addAll(tools, null, "", param);
	}

	/**
	 * @param preface is put before the first tool's description
	 */
	private void addAll(@Nullable JsonNode tools, @Nullable String namespace, String preface, String param) {
		if (tools == null || !tools.isArray()) {
			throw ApiException.invalid(param, "must be an array of tools");
		}
		for (int i = 0; i < tools.size(); i++) {
			String toolParam = param + "[" + i + "]";
			add(ToolDefinition.of(tools.get(i), toolParam), namespace, (i == 0) ? preface : "", toolParam);
		}
	}

	private void add(ToolDefinition tool, @Nullable String namespace, String preface, String param) {
		switch (Objects.requireNonNullElse(tool.type(), "function")) {
			case "function" -> {
				ToolDefinition.FunctionDefinition function = tool.definition();
				String at = (tool.function() != null) ? param + ".function" : param;
				add(new ClientTool(namespace, DeclaredTools.requireName(function.name(), at), false), preface,
						function.description(),
						DeclaredTools.parameters(function.parameters(), function.strict(), at + ".parameters"), at);
			}
			case "custom" -> {
				JsonNode wrapped = JsonFields.present(tool.custom());
				String at = (wrapped != null) ? param + ".custom" : param;
				ToolDefinition custom = (wrapped != null) ? ToolDefinition.of(wrapped, at) : tool;
				add(new ClientTool(namespace, DeclaredTools.requireName(custom.name(), at), true), preface,
						custom.description(), CustomInput.parameters(custom.format(), at + ".format"), at);
			}
			case "namespace" -> {
				if (namespace != null) {
					throw ApiException.invalid(param + ".type", "must be function or custom inside a namespace");
				}
				String name = DeclaredTools.requireName(tool.name(), param);
				addAll(tool.tools(), name,
						StringUtils.hasText(tool.description())
								? "About the tools in " + name + ": " + tool.description() + "\n" : "",
						param + ".tools");
			}
			case String hosted when tool.function() == null -> this.declared.skipHosted(hosted);
			default -> throw ApiException.unsupported(param + ".type",
					"A tool that has a 'function' must have the type 'function', not " + ApiException.quote(tool.type())
							+ ".");
		}
	}

	private void add(ClientTool tool, String preface, @Nullable String description, OutputSpec.Schema parameters,
			String param) {
		String name = nameForModel(tool.namespace(), tool.name());
		this.declared.add(new OutputSpec.Tool(name,
				preface.isEmpty() ? description : preface + Objects.requireNonNullElse(description, ""), parameters),
				param);
		this.asSent.put(name, tool);
		this.byOwnName.add(tool.name(), name);
		this.inNamespace.add(Objects.requireNonNullElse(tool.namespace(), DEFAULT_NAMESPACE), name);
	}

	public static String nameForModel(@Nullable String namespace, String name) {
		return (namespace == null || namespace.equals(DEFAULT_NAMESPACE)) ? name : namespace + "." + name;
	}

	/** The tool that the model has called by this name. */
	public ClientTool called(String name) {
		return Objects.requireNonNull(this.asSent.get(name));
	}

	/** Applies {@code tool_choice} and {@code parallel_tool_calls}. */
	public ToolSelection select(@Nullable JsonNode toolChoice, @Nullable Boolean parallelCalls) {
		boolean parallel = !Boolean.FALSE.equals(parallelCalls);
		JsonNode choice = JsonFields.present(toolChoice);
		if (choice == null || choice.isString()) {
			return inMode((choice != null) ? choice.stringValue() : "auto", this.asSent.keySet(), parallel);
		}
		String type = JsonFields.string(choice, "type", "tool_choice");
		if (type.equals("function") || type.equals("custom")) {
			return this.declared.forcing(named(choice, type));
		}
		if (!type.equals("allowed_tools")) {
			throw DeclaredTools.hostedToolForced("tool_choice.type", type);
		}
		JsonNode allowed = choice.has(type) ? choice.get(type) : choice;
		if (!allowed.path("tools").isArray()) {
			throw ApiException.invalid("tool_choice", "must list the allowed tools in an array named 'tools'");
		}
		return inMode(JsonFields.string(allowed, "mode", "tool_choice"),
				allowed.path("tools").valueStream().distinct().flatMap(this::allowedBy).collect(Collectors.toSet()),
				parallel);
	}

	private ToolSelection inMode(String mode, Set<String> names, boolean parallel) {
		return switch (mode) {
			case "none" -> this.declared.none();
			case "auto", "required" ->
				this.declared.among(names, new OutputSpec.ToolUse(mode.equals("required"), parallel));
			default -> throw ApiException.invalid("tool_choice",
					"must be none, auto, required, a function or allowed_tools, not " + ApiException.quote(mode));
		};
	}

	private Stream<String> allowedBy(JsonNode reference) {
		String type = reference.path("type").stringValue("function");
		return switch (type) {
			case "function", "custom" -> Stream.of(named(reference, type));
			case "namespace" ->
				this.inNamespace.getOrDefault(JsonFields.string(reference, "name", "tool_choice"), List.of()).stream();
			default -> Stream.empty();
		};
	}

	/** A name without its namespace will do, where only one tool has it. */
	private String named(JsonNode reference, String type) {
		JsonNode tool = reference.has(type) ? reference.get(type) : reference;
		String name = nameForModel(JsonFields.optionalString(tool, "namespace", "tool_choice"),
				JsonFields.string(tool, "name", "tool_choice"));
		List<String> alike = this.byOwnName.getOrDefault(name, List.of());
		return (alike.size() == 1 && !this.asSent.containsKey(name)) ? alike.getFirst() : name;
	}

	/** A tool as the client knows it. */
	public record ClientTool(@Nullable String namespace, String name, boolean custom) {
	}

}
