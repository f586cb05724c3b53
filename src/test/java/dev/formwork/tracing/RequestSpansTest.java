package dev.formwork.tracing;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.http.HttpRequest;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;

import com.google.protobuf.ByteString;
import com.sun.net.httpserver.HttpServer;
import dev.formwork.testing.Reply;
import dev.formwork.testing.Request;
import dev.formwork.testing.ScriptedModels;
import dev.formwork.testing.TestServer;
import io.opentelemetry.proto.collector.trace.v1.ExportTraceServiceRequest;
import io.opentelemetry.proto.common.v1.AnyValue;
import io.opentelemetry.proto.common.v1.KeyValue;
import io.opentelemetry.proto.trace.v1.Span;
import io.opentelemetry.sdk.trace.export.SpanExporter;
import org.junit.jupiter.api.Test;

import org.springframework.beans.factory.NoSuchBeanDefinitionException;

import static dev.formwork.testing.Request.chat;
import static dev.formwork.testing.Script.says;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.awaitility.Awaitility.await;

/** Against a collector on loopback. */
class RequestSpansTest {

	private static final String TRACE = "0af7651916cd43dd8448eb211c80319c";

	private static final String CALLER = "b7ad6b7169203331";

	private final List<Span> spans = new CopyOnWriteArrayList<>();

	@Test
	void aRequestIsASpanUnderItsCallerWithItsPhasesAndEventsAndNoText() throws IOException {
		HttpServer collector = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0, "/",
				(exchange) -> {
					ExportTraceServiceRequest.parseFrom(exchange.getRequestBody())
						.getResourceSpansList()
						.forEach((resource) -> resource.getScopeSpansList()
							.forEach((scope) -> this.spans.addAll(scope.getSpansList())));
					exchange.sendResponseHeaders(200, -1);
					exchange.close();
				});
		collector.start();
		try (TestServer server = TestServer.start(new ScriptedModels(),
				"management.opentelemetry.tracing.export.schedule-delay=50ms",
				"management.opentelemetry.tracing.export.otlp.endpoint=http://127.0.0.1:"
						+ collector.getAddress().getPort() + "/v1/traces")) {
			server.get("/admin");
			server.send(chat("Samarkand").model("Samarkand"));
			server.post("/v1/chat/completions", "{\"Samarkand\": Samarkand}");
			Request request = chat(says("{\"Samarkand\":\"Samarkand\"}"))
				.schema("{\"additionalProperties\": {\"maxLength\": 2}}")
				.streamed(true)
				.with("stream_options", Map.of("include_usage", true));
			Reply reply = server
				.send(server.post(request.path(), HttpRequest.BodyPublishers.ofString(request.body().toString()))
					.header("traceparent", "00-" + TRACE + "-" + CALLER + "-01"));
			await().until(() -> this.spans.stream().anyMatch((span) -> hex(span.getParentSpanId()).equals(CALLER)));
			Span chat = childrenOf(hex(childrenOf(CALLER).getFirst().getSpanId())).getFirst();
			assertThat(List.of(chat.getName(), hex(chat.getTraceId()))).containsExactly("chat plain", TRACE);
			Map<String, AnyValue> attributes = chat.getAttributesList()
				.stream()
				.collect(Collectors.toMap(KeyValue::getKey, KeyValue::getValue));
			assertThat(attributes.get("gen_ai.usage.output_tokens").getIntValue())
				.isEqualTo(reply.usage("completion_tokens"));
			assertThat(attributes.get("gen_ai.response.finish_reasons").toString()).contains("stop");
			assertThat(attributes.get("formwork.request.id").getStringValue()).isEqualTo(reply.header("x-request-id"));
			assertThat(chat.getEventsList()).singleElement()
				.asString()
				.contains("formwork.value_overruled", "maxLength");
			assertThat(childrenOf(hex(chat.getSpanId())))
				.allMatch((phase) -> chat.getStartTimeUnixNano() <= phase.getStartTimeUnixNano()
						&& phase.getEndTimeUnixNano() <= chat.getEndTimeUnixNano())
				.extracting(Span::getName)
				.containsExactlyInAnyOrder("prepare", "queue", "prefill", "decode");
			assertThat(this.spans.toString()).contains("error.type").doesNotContain("Samarkand", "/admin");
		}
		finally {
			collector.stop(0);
		}
	}

	@Test
	void byDefaultNothingIsExported() {
		assertThatExceptionOfType(NoSuchBeanDefinitionException.class)
			.isThrownBy(() -> TestServer.scripted().bean(SpanExporter.class));
	}

	private List<Span> childrenOf(String spanId) {
		return this.spans.stream().filter((span) -> hex(span.getParentSpanId()).equals(spanId)).toList();
	}

	private static String hex(ByteString id) {
		return HexFormat.of().formatHex(id.toByteArray());
	}

}
