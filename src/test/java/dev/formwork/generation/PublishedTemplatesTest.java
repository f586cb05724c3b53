package dev.formwork.generation;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import dev.formwork.InstalledTools;
import dev.formwork.constraint.CallFormat;
import dev.formwork.constraint.ConstrainedDecodingService;
import dev.formwork.constraint.Constraints;
import dev.formwork.constraint.ModelDialect;
import dev.formwork.constraint.OnBudget;
import dev.formwork.constraint.OutputPlan;
import dev.formwork.constraint.OutputSpec;
import dev.formwork.generation.Message.Role;
import dev.formwork.generation.prompt.PromptWriter;
import dev.formwork.grammar.GrammarOptions;
import dev.formwork.model.LoadedModel;
import dev.formwork.testing.Run;
import dev.formwork.testing.Script;
import dev.formwork.testing.ScriptedModels;
import dev.formwork.testing.ScriptedNetwork;
import dev.formwork.testing.TestServer;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

import static dev.formwork.testing.Request.json;
import static org.assertj.core.api.Assertions.assertThat;

/** What becomes of tools and earlier calls under every published template. */
class PublishedTemplatesTest {

	private static final String ORDER = """
			{"type": "object", "required": ["unit"], "properties": {"unit": {"$ref": "#/$defs/Unit"},
			  "limit": {"anyOf": [{"type": "integer"}, {"type": "null"}]}, "size": {"enum": [1, 2], "default": 1}},
			 "$defs": {"Unit": {"type": "string", "enum": ["celsius", "kelvin"]}}}""";

	/** These take images, and a message's content only as a list of parts. */
	private static final Pattern MULTIMODAL = Pattern.compile("idefics|llava|smolvlm");

	static Stream<String> templates() throws IOException {
		try (Stream<Path> files = Files.list(InstalledTools.require("chat-templates"))) {
			return files.map((file) -> file.getFileName().toString())
				.filter((name) -> name.endsWith(".jinja") && !MULTIMODAL.matcher(name).lookingAt())
				.map((name) -> name.replace(".jinja", ""))
				.sorted()
				.toList()
				.stream();
		}
	}

	static Stream<String> gemma4() throws IOException {
		return templates().filter((name) -> name.startsWith("gemma4"));
	}

	private static LoadedModel load(String template) {
		InstalledTools.require("chat-templates");
		return new ScriptedModels().load(ScriptedModels.PUBLISHED + template);
	}

	private static ModelDialect dialectOf(LoadedModel model) {
		return new DialectProperties(List.of(), List.of(), true).dialectOf(model);
	}

	private static String prompt(String template, boolean offersTool, List<Message> afterQuestion) {
		LoadedModel model = load(template);
		List<OutputSpec.Tool> tools = offersTool
				? List.of(new OutputSpec.Tool("offered_tool", null, new OutputSpec.Schema(json(ORDER), false, "tools")))
				: List.of();
		OutputSpec spec = new OutputSpec(null, tools, new OutputSpec.ToolUse(false, true),
				new OutputSpec.Thinking(null, 0), new Constraints(GrammarOptions.DEFAULTS, OnBudget.CLOSE, true));
		OutputPlan plan = TestServer.scripted().bean(ConstrainedDecodingService.class).plan(spec, dialectOf(model));
		Run run = Run.of(Script.NOISE);
		new PromptWriter(model, ScriptedNetwork.CONTEXT, plan, Map.of(), 1)
			.write(Stream.concat(Stream.of(Message.of(Role.USER, run.tag())), afterQuestion.stream()).toList());
		return run.prompt();
	}

	private static List<Message> roundTrip(String text, @Nullable String reasoning) {
		List<ToolCall> calls = List.of(new ToolCall("a", "first_tool", "{\"city\": \"Lisbon\"}"),
				new ToolCall("b", "second_tool", "{\"city\": \"Bergen\"}"));
		return List.of(new Message(Role.ASSISTANT, text, reasoning, calls, null),
				new Message(Role.TOOL, "sunshine", null, List.of(), "a"),
				new Message(Role.TOOL, "drizzle", null, List.of(), "b"));
	}

	@ParameterizedTest
	@MethodSource("templates")
	void toolsAndEarlierCallsReachThePrompt(String template) {
		assertThat(prompt(template, true, List.of())).contains("offered_tool");
		List<Message> later = List.of(Message.of(Role.ASSISTANT, "Done."), Message.of(Role.USER, "And now?"));
		for (List<Message> trip : List.of(roundTrip("", null), roundTrip("One moment.", "They ask twice."))) {
			for (List<Message> messages : List.of(trip, Stream.concat(trip.stream(), later.stream()).toList())) {
				for (boolean offersTool : List.of(true, false)) {
					assertThat(prompt(template, offersTool, messages))
						.containsSubsequence("first_tool", "Lisbon", "second_tool", "Bergen", "drizzle")
						.contains("sunshine");
				}
			}
		}
	}

	@ParameterizedTest
	@CsvSource({ "qwen3,HERMES", "qwen3_5_think,QWEN_XML", "qwen3_8,QWEN_XML", "qwen3_coder,QWEN_XML",
			"nemotron_3_nano,QWEN_XML", "gptoss,HARMONY", "gemma4_v10,GEMMA_4", "llama3_2,LLAMA_3",
			"mistral_medium_3_5,MISTRAL", "lfm2_2_5_v4,LFM_2", "glm5,DESCRIBED" })
	void theFormatIsRecognisedAndTheTemplatePrintsIt(String template, CallFormat format) {
		ModelDialect dialect = dialectOf(load(template));
		assertThat(dialect.callFormat()).isEqualTo(format);
		assertThat(List.of(dialect.coverage().tools(), dialect.coverage().calls()))
			.containsOnly(format != CallFormat.DESCRIBED);
	}

	@ParameterizedTest
	@MethodSource("gemma4")
	void textBesideGemmasCallLeavesItsTurnOpen(String template) {
		String prompt = prompt(template, true, roundTrip("One moment.", null));
		assertThat(prompt.lastIndexOf("<|turn>model")).isGreaterThan(prompt.lastIndexOf("<turn|>"));
		assertThat(prompt).contains("One moment.", "first_tool");
	}

	@Test
	void harmonyGivesEachResultToItsOwnTool() {
		assertThat(prompt("gptoss", true, roundTrip("", null))).containsSubsequence("functions.first_tool to=assistant",
				"sunshine", "functions.second_tool to=assistant", "drizzle");
	}

	@Test
	void referencesAndUnionsAreShownWithTheirTypes() {
		assertThat(prompt("gemma4_v10", true, List.of()).replace("<|\"|>", "'"))
			.contains("limit:{nullable:true,type:'INTEGER'}", "unit:{enum:['celsius','kelvin'],type:'STRING'}");
		assertThat(prompt("gptoss", true, List.of())).contains("unit: \"celsius\" | \"kelvin\"", "limit?: number");
	}

}
