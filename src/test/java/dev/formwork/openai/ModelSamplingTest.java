package dev.formwork.openai;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

import dev.formwork.model.LoadedModel;
import dev.formwork.model.ModelSource;
import dev.formwork.model.SamplingDefaults;
import dev.formwork.testing.Request;
import dev.formwork.testing.Script;
import dev.formwork.testing.ScriptedModels;
import dev.formwork.testing.TestServer;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

/** A request's sampling comes from itself, or else a property, or else the model. */
class ModelSamplingTest {

	private static final Map<String, SamplingDefaults> RECOMMENDED = Map.of("temperature",
			new SamplingDefaults(0.3, null, null, null, null), "top_p",
			new SamplingDefaults(null, 0.1, null, null, null), "top_k", new SamplingDefaults(null, null, 3, null, null),
			"min_p", new SamplingDefaults(null, null, null, 0.9, null), "repetition_penalty",
			new SamplingDefaults(null, null, null, null, 5f));

	/** Each model is named after the one setting that it recommends. */
	private static TestServer start(String... properties) {
		ScriptedModels scripted = new ScriptedModels();
		return TestServer.start(new ModelSource() {
			@Override
			public List<String> ids() {
				return Stream.concat(Stream.of("plain"), RECOMMENDED.keySet().stream()).toList();
			}

			@Override
			public LoadedModel load(String id) {
				LoadedModel plain = scripted.load("plain");
				return new LoadedModel(id, plain.backend(), plain.network(), plain.tokenizer(), plain.chatFormat(),
						RECOMMENDED.getOrDefault(id, SamplingDefaults.NONE));
			}
		}, properties);
	}

	private static Request request() {
		return Request.chat(Script.NOISE.then((turn) -> turn.boost("a", 5)))
			.withJson("temperature", "null")
			.with("seed", 7)
			.with("min_tokens", 60)
			.with("max_tokens", 60);
	}

	@Test
	void theModelsSettingAppliesUnlessTheRequestHasItsOwn() {
		try (TestServer server = start()) {
			Request request = request();
			String neutral = server.send(request).content();
			Map.of("temperature", List.of(0.3, 1), "top_p", List.of(0.1, 1), "top_k", List.of(3, 0), "min_p",
					List.of(0.9, 0), "repetition_penalty", List.of(5, 1))
				.forEach((name, values) -> {
					assertThat(server.send(request.model(name)).content()).as(name)
						.isEqualTo(server.send(request.with(name, values.getFirst())).content())
						.isNotEqualTo(neutral);
					assertThat(server.send(request.model(name).with(name, values.getLast())).content()).as(name)
						.isEqualTo(neutral);
				});
			Request response = Request.response(Script.says("Hi")).withJson("temperature", "null");
			assertThat(server.send(response.model("temperature")).json().get("temperature").doubleValue())
				.isEqualTo(0.3);
		}
	}

	@Test
	void propertiesOverrideTheModel() {
		try (TestServer server = start("formwork.sampling.temperature=1", "formwork.sampling.top-p=1",
				"formwork.sampling.top-k=0", "formwork.sampling.min-p=0", "formwork.sampling.repetition-penalty=1")) {
			Request request = request();
			String neutral = server.send(request).content();
			assertThat(RECOMMENDED.keySet())
				.allSatisfy((name) -> assertThat(server.send(request.model(name)).content()).isEqualTo(neutral));
		}
	}

}
