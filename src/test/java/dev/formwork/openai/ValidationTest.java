package dev.formwork.openai;

import dev.formwork.testing.Reply;
import dev.formwork.testing.Run;
import dev.formwork.testing.TestServer;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import org.junit.jupiter.api.Test;

import static dev.formwork.testing.Reply.assertStopsWith;
import static dev.formwork.testing.Request.chat;
import static dev.formwork.testing.Samples.DOUBLED;
import static dev.formwork.testing.Samples.IS_DOUBLED;
import static dev.formwork.testing.Samples.NOT_DOUBLED;
import static dev.formwork.testing.Script.says;
import static org.assertj.core.api.Assertions.assertThat;

/** Keywords that the grammar cannot enforce, and the validator that decides instead. */
class ValidationTest {

	private static final String RELAXED = "keyword_relaxed /properties/a/pattern";

	private static final String FAILED = "validation_failed /a";

	private final TestServer server = TestServer.scripted();

	@Test
	void aRelaxedKeywordIsReportedAndCounted() {
		Counter counter = this.server.bean(MeterRegistry.class)
			.counter("formwork.fallbacks", "type", "keyword_relaxed");
		double before = counter.count();
		Reply reply = this.server.send(chat(says(IS_DOUBLED)).schema(DOUBLED));
		assertStopsWith(IS_DOUBLED, reply);
		assertThat(reply.fallbacks()).containsExactly(RELAXED);
		assertThat(counter.count()).isEqualTo(before + 1);
	}

	@Test
	void strictRefusesIt() {
		Reply reply = this.server.send(chat("hi").withJson("response_format",
				"{\"type\": \"json_schema\", \"json_schema\": {\"strict\": true, \"schema\": " + DOUBLED + "}}"));
		assertThat(reply.error(400, "schema_unenforceable", "response_format.json_schema.schema"))
			.contains("/properties/a/pattern");
	}

	@Test
	void aRejectedDocumentIsTriedAgainWithTheComplaint() {
		Run run = Run.of((turn) -> says(turn.prompt().contains("At /a: ") ? IS_DOUBLED : NOT_DOUBLED).rank(turn));
		Reply reply = this.server.send(chat(run.tag()).schema(DOUBLED));
		assertStopsWith(IS_DOUBLED, reply);
		assertThat(reply.fallbacks()).containsExactly(RELAXED, FAILED);
		assertThat(run.prompt()).contains("assistant\n" + NOT_DOUBLED);
	}

	@Test
	void afterTwoNewTriesItIsA422WithTheText() {
		Reply reply = this.server.send(chat(says(NOT_DOUBLED)).schema(DOUBLED));
		assertThat(reply.error(422, "output_invalid", null)).contains("/a", "3 tries");
		assertThat(reply.json().at("/error/text").asString()).isEqualTo(NOT_DOUBLED);
		assertThat(reply.fallbacks()).containsExactly(RELAXED, FAILED, FAILED, FAILED);
		assertThat(reply.header("x-should-retry")).isEqualTo("false");
	}

	@Test
	void aStreamCannotBeTakenBackAndEndsInAnError() {
		Reply reply = this.server.send(chat(says(NOT_DOUBLED)).schema(DOUBLED).streamed(true));
		reply.error(200, "output_invalid", null);
		assertThat(reply.fallbacks()).containsExactly(RELAXED, FAILED);
		assertThat(reply.text()).doesNotContain("\"finish_reason\":\"");
	}

	@Test
	void aDocumentThatWasClosedEarlyIsCheckedToo() {
		Reply reply = this.server
			.send(chat(says("{\"a\":\"abcdefghijklmnopqrstuvwxyz\"}")).schema(DOUBLED).with("max_tokens", 20));
		assertThat(reply.finishReason()).isEqualTo("length");
		assertThat(reply.valid()).isFalse();
		assertThat(reply.fallbacks()).contains(FAILED);
	}

	@Test
	void aToolsArgumentsAreCheckedAndTheErrorNamesTheTool() {
		Reply reply = this.server
			.send(chat(says("{\"name\": \"twice\", \"arguments\": " + NOT_DOUBLED + "}")).tool("twice", DOUBLED));
		assertThat(reply.error(422, "output_invalid", null)).contains("'twice'", "/a");
		assertThat(reply.fallbacks()).containsExactly(RELAXED, FAILED, FAILED, FAILED);
	}

}
