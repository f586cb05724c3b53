package dev.formwork.admin;

import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

import dev.formwork.testing.LogLevels;
import dev.formwork.testing.Reply;
import dev.formwork.testing.Request;
import dev.formwork.testing.Run;
import dev.formwork.testing.Script;
import dev.formwork.testing.TestServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

import org.springframework.boot.logging.LogLevel;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

import static org.assertj.core.api.Assertions.assertThat;

@ExtendWith(OutputCaptureExtension.class)
class MetricsAndLogTest {

	private final TestServer server = TestServer.scripted();

	private Map<String, Double> scrape() {
		return this.server.get("/actuator/prometheus")
			.text()
			.lines()
			.filter((line) -> line.startsWith("formwork_"))
			.collect(Collectors.toMap((line) -> line.substring(0, line.lastIndexOf(' ')),
					(line) -> Double.valueOf(line.substring(line.lastIndexOf(' ') + 1))));
	}

	@Test
	void metricsCountWhatHappenedUnderBoundedLabels() {
		Request request = Request.chat(Script.says("{\"measured\":\"Oslo\"}"))
			.schema("{\"type\": \"object\", \"properties\": {\"measured\": {\"type\": \"string\"}}, \"required\": [\"measured\"]}")
			.constraint("whitespace", "compact");
		Map<String, Double> before = scrape();
		int forced = this.server.send(request).report().get("forced_tokens").intValue();
		int cached = this.server.send(request).usage("prompt_tokens_details/cached_tokens");
		this.server.send(request.model("no such model"));
		this.server.post(request.path(), "{");
		Map<String, Double> after = scrape();
		Function<String, Integer> rise = (
				name) -> (int) (after.get("formwork_" + name) - before.get("formwork_" + name));

		assertThat(after.keySet()).isEqualTo(before.keySet());
		assertThat(rise.apply("requests_total{outcome=\"completed\"}")).isEqualTo(2);
		assertThat(rise.apply("requests_total{outcome=\"refused\"}")).isEqualTo(2);
		assertThat(rise.apply("tokens_total{origin=\"forced\"}")).isPositive().isEqualTo(2 * forced);
		assertThat(rise.apply("grammar_cache_total{result=\"miss\"}")).isEqualTo(1);
		assertThat(rise.apply("grammar_cache_total{result=\"hit\"}")).isEqualTo(1);
		assertThat(rise.apply("grammar_compile_seconds_count")).isEqualTo(1);
		assertThat(rise.apply("queue_time_seconds_count")).isEqualTo(2);
		assertThat(rise.apply("first_token_time_seconds_bucket{le=\"60.0\"}")).isEqualTo(2);
		assertThat(rise.apply("prompt_cached_tokens_total")).isGreaterThanOrEqualTo(cached).isPositive();
		int sampled = rise.apply("tokens_total{origin=\"sampled\"}");
		assertThat(rise.apply("mask_time_seconds_count")).isEqualTo(sampled);
		assertThat(rise.apply("token_time_seconds_count")).isEqualTo(sampled - 2);
		assertThat(after).containsKey("formwork_fallbacks_total{type=\"closed_early\"}");
	}

	@Test
	void eachRequestHasOneLineWithoutItsText(CapturedOutput output) {
		try (LogLevels _ = LogLevels.set(RequestLog.class.getName(), LogLevel.INFO)) {
			Reply done = this.server.send(Request.chat("a secret " + Run.of(Script.says("Hello Paris")).tag()));
			Reply unknown = this.server.send(Request.chat("Hi").model("a secret\nmodel"));
			Reply malformed = this.server.post("/v1/responses", "a secret");
			Held.soon()
				.untilAsserted(() -> assertThat(lines(output, malformed)).singleElement()
					.asString()
					.endsWith("refused: status=400"));
			assertThat(lines(output, unknown)).singleElement().asString().contains("refused");
			assertThat(lines(output, done)).singleElement()
				.asString()
				.contains("completed: model=plain", " tokens=" + done.usage("completion_tokens") + " ");
			assertThat(output).doesNotContain("secret", "Paris");
		}
	}

	private static List<String> lines(CapturedOutput output, Reply reply) {
		return output.getAll().lines().filter((line) -> line.contains(reply.header("x-request-id"))).toList();
	}

}
