package dev.formwork.model;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

import dev.formwork.template.Template;
import dev.formwork.template.TemplateException;
import dev.formwork.template.Text;
import dev.formwork.text.ModelTokenizer;
import dev.formwork.text.TokenizerFiles;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** A chat format that follows the Jinja template in a model's folder. */
public final class TemplateChatFormat implements ChatFormat {

	private static final String DEFAULT = "default";

	private static final String TOOL_USE = "tool_use";

	/** Some templates spell a control token around the role, as in {@code <|user|>}. */
	private static final Set<String> ROLES = Set.of("system", "developer", "user", "assistant", "tool");

	private final ModelTokenizer tokenizer;

	private final Template usual;

	private final Template withTools;

	private final String source;

	private TemplateChatFormat(ModelTokenizer tokenizer, String usual, String withTools) {
		this.tokenizer = tokenizer;
		this.usual = Template.parse(usual);
		this.withTools = withTools.equals(usual) ? this.usual : Template.parse(withTools);
		this.source = withTools;
	}

	/**
	 * Reads the template from wherever {@code transformers} may have saved it.
	 * @throws IllegalArgumentException if there is none, or it is malformed
	 */
	public static TemplateChatFormat load(Path folder, ModelTokenizer tokenizer) {
		// Later sources win. A processor's chat_template.json serves only where the
		// tokenizer has no template, since text-only use in transformers never reads it.
		Map<String, String> sources = new HashMap<>();
		readSetting(folder.resolve("chat_template.json"), sources);
		readSetting(folder.resolve("tokenizer_config.json"), sources);
		readFile(folder.resolve("chat_template.jinja"), DEFAULT, sources);
		readFile(folder.resolve("additional_chat_templates/tool_use.jinja"), TOOL_USE, sources);
		String usual = sources.get(DEFAULT);
		if (usual == null || usual.isBlank()) {
			throw new IllegalArgumentException(folder + " has no chat template, so it is probably a base model. "
					+ "Use its instruction-tuned variant, or put a chat_template.jinja in that folder.");
		}
		try {
			return new TemplateChatFormat(tokenizer, usual, sources.getOrDefault(TOOL_USE, usual));
		}
		catch (TemplateException ex) {
			throw new IllegalArgumentException("The chat template in " + folder + " is malformed: " + ex.getMessage(),
					ex);
		}
	}

	private static void readSetting(Path file, Map<String, String> sources) {
		JsonNode setting = TokenizerFiles.readJson(file).path("chat_template");
		if (setting.isString()) {
			sources.put(DEFAULT, setting.asString());
		}
		setting.forEach((named) -> sources.put(named.path("name").asString(""), named.path("template").asString("")));
	}

	private static void readFile(Path file, String name, Map<String, String> sources) {
		try {
			if (Files.exists(file)) {
				sources.put(name, Files.readString(file).replaceFirst("^\uFEFF", ""));
			}
		}
		catch (IOException ex) {
			throw new IllegalArgumentException(file + " cannot be read as UTF-8 text: " + ex, ex);
		}
	}

	@Override
	public int[] encode(List<Map<String, Object>> messages, Map<String, Object> variables) {
		return encode(messages, variables, Integer.MAX_VALUE);
	}

	@Override
	public int[] encode(List<Map<String, Object>> messages, Map<String, Object> variables, int limit) {
		Text prompt = render(messages, variables, LocalDateTime.now(ZoneId.systemDefault()));
		return this.tokenizer.encodePrompt(prompt.toString(), prompt.markupOffsets(), limit);
	}

	@Override
	public int[] encodeRaw(String prompt, int limit) {
		String start = this.tokenizer.startOfText();
		Text whole = Text.markup(prompt.startsWith(start) ? prompt : start + prompt);
		return this.tokenizer.encodePrompt(whole.toString(), whole.markupOffsets(), limit);
	}

	Text render(List<Map<String, Object>> messages, Map<String, Object> variables, LocalDateTime now) {
		Map<String, @Nullable Object> all = new HashMap<>();
		all.put("tools", null);
		all.put("documents", null);
		all.putAll(variables);
		this.tokenizer.namedTokens().forEach((name, spelling) -> all.put(name, Text.markup(spelling)));
		all.put("messages", messages.stream().map(TemplateChatFormat::prepare).toList());
		all.put("add_generation_prompt", true);
		Template template = (all.get("tools") != null) ? this.withTools : this.usual;
		return template.render(all, now);
	}

	/**
	 * Drops null members, as transformers does, and copies {@code reasoning_content} to
	 * {@code thinking}, which some templates read.
	 */
	private static Map<String, Object> prepare(Map<String, Object> message) {
		Map<String, Object> prepared = new LinkedHashMap<>(message);
		prepared.values().removeIf(Objects::isNull);
		if (message.get("role") instanceof String role && ROLES.contains(role)) {
			prepared.put("role", Text.markup(role));
		}
		if (message.get("reasoning_content") instanceof String reasoning) {
			prepared.putIfAbsent("thinking", reasoning);
		}
		return prepared;
	}

	/** The tool-use template if the model has a separate one, else its only template. */
	@Override
	public String source() {
		return this.source;
	}

}
