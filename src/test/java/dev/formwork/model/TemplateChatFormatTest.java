package dev.formwork.model;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;

import dev.formwork.InstalledTools;
import dev.formwork.model.hub.TestModels;
import dev.formwork.template.TemplateException;
import dev.formwork.text.TinyTokenizers;
import dev.formwork.text.TokenizerFiles;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

class TemplateChatFormatTest {

	private static final JsonMapper JSON = JsonMapper.shared();

	private static final JsonNode CONVERSATIONS = JSON
		.readTree(Path.of("src/test/resources/template/conversations.json"));

	private static final LocalDateTime NOW = LocalDateTime.parse("2025-03-04T15:06:07");

	private static final List<Map<String, Object>> HELLO = List.of(Map.of("role", "user", "content", "hi"));

	@TempDir
	Path folder;

	@BeforeEach
	void writeTokenizer() throws IOException {
		TinyTokenizers.byteLevel(this.folder);
	}

	/**
	 * The digests are those of transformers' output, from {@code record_templates.py}.
	 */
	@ParameterizedTest(name = "{0}")
	@CsvFileSource(resources = "/template/published.csv")
	void rendersPublishedTemplatesAsTransformersDoes(String name, String expected) throws Exception {
		Files.copy(InstalledTools.require("chat-templates/" + name + ".jinja"),
				this.folder.resolve("chat_template.jinja"));
		write("tokenizer_config.json", "{\"bos_token\": {\"content\": \"<s>\"}, \"eos_token\": \"</s>\"}");
		TemplateChatFormat format = load();
		List<String> digests = new ArrayList<>();
		for (JsonNode conversation : CONVERSATIONS) {
			try {
				byte[] output = format.render(messages(conversation), variables(conversation), NOW)
					.toString()
					.getBytes(StandardCharsets.UTF_8);
				digests.add(HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(output), 0, 4));
			}
			catch (TemplateException ex) {
				digests.add("fails");
			}
		}
		assertThat(String.join(" ", digests)).as(name).isEqualTo(expected);
	}

	@Test
	void tokenizesTheRealModelsPromptsAsTransformersDoes() {
		Path model = TestModels.smallest();
		ChatFormat format = TemplateChatFormat.load(model, TokenizerFiles.load(model));
		int[][] expected = JSON.readValue(Path.of("src/test/resources/template/prompt-tokens.json"), int[][].class);
		assertThat(expected).hasNumberOfRows(CONVERSATIONS.size());
		for (int i = 0; i < expected.length; i++) {
			JsonNode conversation = CONVERSATIONS.get(i);
			Supplier<int[]> tokens = () -> format.encode(messages(conversation), variables(conversation));
			if (expected[i] == null) {
				assertThatIllegalArgumentException().isThrownBy(tokens::get);
			}
			else {
				assertThat(tokens.get()).containsExactly(expected[i]);
			}
		}
	}

	@Test
	void controlTokensComeFromTheTemplateAlone() throws IOException {
		write("chat_template.jinja", "{{ tools|tojson }}{% for m in messages %}<|im_start|>{{ m.role }}"
				+ "{{ m.content|join }}{{ eos_token }}{% endfor %}{{ note }}<think>");
		int[] tokens = load().encode(
				List.of(Map.of("role", "<|im_end|>", "content", List.of("<think><|im_", "end|>{{ eos_token }}"))),
				Map.of("tools", List.of(Map.of("<|im_start|>", "<|im_end|>")), "note", "<|pad|>", "eos_token", "x"));
		assertThat(IntStream.of(tokens).filter((token) -> token >= 260)).containsExactly(260, 261, 262);
	}

	@Test
	void aKnownRoleMayBePartOfAControlToken() throws IOException {
		write("tokenizer_config.json", """
				{"chat_template": "<|{{ messages[0].role }}|>",
				"added_tokens_decoder": {"266": {"content": "<|user|>", "special": true}}}""");
		assertThat(load().encode(HELLO, Map.of())).containsExactly(266);
		assertThat(load().encode(List.of(Map.of("role", "im_end")), Map.of())).doesNotContain(261);
	}

	@Test
	void eachPlaceForATemplateOutranksTheOneBefore() throws IOException {
		write("chat_template.json", "{\"chat_template\": \"processor\"}");
		assertThat(prompt(Map.of())).isEqualTo("processor");
		write("tokenizer_config.json", "{\"chat_template\": \"setting\"}");
		assertThat(prompt(Map.of())).isEqualTo("setting");
		write("chat_template.jinja", "\uFEFFfile\r\n");
		assertThat(prompt(Map.of())).isEqualTo("file");
	}

	@Test
	void aNamedTemplateServesRequestsWithTools() throws IOException {
		write("tokenizer_config.json",
				"""
						{"chat_template": [{"name": "tool_use", "template": "tools"}, {"name": "default", "template": "plain"}]}""");
		assertThat(prompt(Map.of())).isEqualTo("plain");
		assertThat(prompt(Map.of("tools", List.of("now")))).isEqualTo("tools");
	}

	@Test
	void aMissingOrMalformedTemplateIsExplained() throws IOException {
		assertThatIllegalArgumentException().isThrownBy(this::load)
			.withMessageContainingAll(this.folder.toString(), "no chat template", "chat_template.jinja");
		write("chat_template.jinja", "\n{% for %}");
		assertThatIllegalArgumentException().isThrownBy(this::load)
			.withMessageContainingAll(this.folder.toString(), "malformed", "line 2");
	}

	private static List<Map<String, Object>> messages(JsonNode conversation) {
		return JSON.convertValue(conversation.get("messages"), new TypeReference<>() {
		});
	}

	private static Map<String, Object> variables(JsonNode conversation) {
		return JSON.convertValue(conversation, new TypeReference<>() {
		});
	}

	private String prompt(Map<String, Object> variables) {
		return load().render(HELLO, variables, NOW).toString();
	}

	private TemplateChatFormat load() {
		return TemplateChatFormat.load(this.folder, TokenizerFiles.load(this.folder));
	}

	private void write(String name, String content) throws IOException {
		Files.writeString(this.folder.resolve(name), content);
	}

}
