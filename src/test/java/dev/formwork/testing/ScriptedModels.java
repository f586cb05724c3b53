package dev.formwork.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;

import dev.formwork.model.ChatFormat;
import dev.formwork.model.DownloadProgress;
import dev.formwork.model.LoadedModel;
import dev.formwork.model.ModelSource;
import dev.formwork.template.Template;
import dev.formwork.template.TemplateException;
import dev.formwork.text.TinyTokenizers;
import dev.formwork.text.Tokenizer;
import dev.formwork.text.TokenizerFiles;

import org.springframework.util.FileSystemUtils;

/** Scripted models, one for each family of conventions. */
public final class ScriptedModels implements ModelSource {

	public static final ScriptedTokenizer TOKENIZER = new ScriptedTokenizer();

	/** In front of the name of a template in {@code .tools/chat-templates}. */
	public static final String PUBLISHED = "published/";

	public static final List<String> PUBLISHED_TEMPLATES = List.of("qwen2_5", "qwen3", "llama3_1", "llama3_2", "gemma4",
			"mistral_medium_3_5", "qwen3_5_think", "qwen3_coder", "gptoss");

	private static final String TURNS = """
			{% for message in messages %}<|im_start|>{{ message.role }}
			{{ message.content }}{{ message.tool_calls | tojson if message.tool_calls }}\
			{{ ' for ' ~ message.tool_call_id if message.tool_call_id }}\
			{{ ' after ' ~ message.reasoning_content if message.reasoning_content }}<|im_end|>
			{% endfor %}<|im_start|>assistant
			""";

	private static final String CONTENTS_ONLY = """
			{% for message in messages %}<|im_start|>{{ message.role }}
			{{ message.content }}<|im_end|>
			{% endfor %}<|im_start|>assistant
			""";

	private static final String TOOLS = "{{ tools | tojson if tools }}" + TURNS;

	/** The comments hold what gives a family's real templates away. */
	private static final Map<String, String> TEMPLATES = Map.ofEntries(
			Map.entry("hermes", "{# <tool_call> #}" + TOOLS + """
					{% if opens_thinking %}<think>
					{% elif enable_thinking is false %}<think></think>{% endif %}"""),
			Map.entry("llama", "{# <|start_header_id|> \"parameters\": #}" + TOOLS),
			Map.entry("mistral", "{# [TOOL_CALLS] [ARGS] #}" + TOOLS),
			Map.entry("mistral-list", "{# [TOOL_CALLS] #}" + TOOLS),
			Map.entry("gemma", "{# <|tool_call> <|\"|> <|channel> #}" + TOOLS),
			Map.entry("qwen-xml", "{# <tool_call> <function= #}" + TOOLS),
			Map.entry("harmony", "{# <|channel|>commentary #}" + TOOLS),
			Map.entry("granite", "{# <|start_of_role|> <|tool_call|> #}{{ tools | tojson if tools }}" + CONTENTS_ONLY),
			Map.entry("lfm", "{# List of tools: #}{{ tools | tojson if tools }}" + CONTENTS_ONLY),
			Map.entry("SmolLM2-1.7B", CONTENTS_ONLY),
			Map.entry("no-system", "{{ raise_exception('no system role') if messages[0].role != 'user' }}" + TURNS));

	private final Map<String, ScriptedNetwork> networks = new ConcurrentHashMap<>();

	private final CompletableFuture<?> gate;

	public ScriptedModels() {
		this(CompletableFuture.completedFuture(null));
	}

	/**
	 * @param gate no model loads until this completes
	 */
	public ScriptedModels(CompletableFuture<?> gate) {
		this.gate = gate;
	}

	/** Null until the model is loaded. */
	public ScriptedNetwork network(String id) {
		return this.networks.get(id);
	}

	@Override
	public List<String> ids() {
		return Stream
			.of(Stream.of("plain", "byte-fallback", "spelled-markers", "broken", "acme/unused", "/models/local"),
					TEMPLATES.keySet().stream().sorted(), PUBLISHED_TEMPLATES.stream().map(PUBLISHED::concat))
			.flatMap(Function.identity())
			.toList();
	}

	@Override
	public Optional<DownloadProgress> download(String id) {
		return this.gate.isDone() ? Optional.empty()
				: Optional.of(new DownloadProgress(id + "/model.safetensors", 1024, 4096));
	}

	@Override
	public LoadedModel load(String id) {
		this.gate.join();
		if (id.equals("broken")) {
			throw new IllegalStateException("its weights are missing.");
		}
		try {
			String template = id.startsWith(PUBLISHED)
					? Files.readString(Path.of(".tools/chat-templates", id.substring(PUBLISHED.length()) + ".jinja"))
					: TEMPLATES.getOrDefault(id.equals("spelled-markers") ? "hermes" : id, TURNS);
			boolean fallback = id.equals("byte-fallback") || id.equals("spelled-markers");
			Tokenizer tokenizer = fallback ? byteFallbackTokenizer() : TOKENIZER;
			ScriptedNetwork network = new ScriptedNetwork(tokenizer.vocabulary(),
					fallback ? tokenizer.vocabulary()::bytes : TOKENIZER::spelling);
			this.networks.put(id, network);
			return new LoadedModel(id, "jvm", network, tokenizer, new Format(template, Template.parse(template),
					fallback ? tokenizer::encode : TOKENIZER::encodeWithControls));
		}
		catch (IOException ex) {
			throw new UncheckedIOException(ex);
		}
	}

	private static Tokenizer byteFallbackTokenizer() throws IOException {
		Path folder = Files.createTempDirectory("tokenizer");
		try {
			return TokenizerFiles.load(TinyTokenizers.byteFallback(folder));
		}
		finally {
			FileSystemUtils.deleteRecursively(folder);
		}
	}

	private record Format(String source, Template template, Function<String, int[]> encoder) implements ChatFormat {

		@Override
		public int[] encode(List<Map<String, Object>> messages, Map<String, Object> variables) {
			Map<String, Object> all = new HashMap<>(Map.of("messages", messages, "add_generation_prompt", true,
					"bos_token", "", "eos_token", "<|endoftext|>"));
			all.put("tools", null);
			all.putAll(variables);
			try {
				return encodeRaw(this.template.render(all, LocalDateTime.of(2026, 1, 1, 0, 0)).toString(),
						Integer.MAX_VALUE);
			}
			catch (TemplateException ex) {
				throw new IllegalArgumentException(ex.getMessage(), ex);
			}
		}

		@Override
		public int[] encodeRaw(String text, int limit) {
			int[] tokens = this.encoder.apply(text);
			Run.in(text).ifPresent((run) -> run.addPrompt(text, tokens));
			return tokens;
		}

	}

}
