package dev.formwork.admin;

import java.util.Locale;
import java.util.Objects;
import java.util.function.Predicate;

import org.jspecify.annotations.Nullable;

/**
 * What a list of requests is narrowed to. An empty member lets everything through.
 *
 * @param id any part of a request's id, or its reply's id
 */
record RequestQuery(String id, String schema, String model, String outcome, String event,
		String key) implements Predicate<RequestSummary> {

	/** Spring binds null for a parameter that is absent. */
	RequestQuery(@Nullable String id, @Nullable String schema, @Nullable String model, @Nullable String outcome,
			@Nullable String event, @Nullable String key) {
		this.id = Objects.toString(id, "").strip();
		this.schema = Objects.toString(schema, "");
		this.model = Objects.toString(model, "");
		this.outcome = Objects.toString(outcome, "");
		this.event = Objects.toString(event, "");
		this.key = Objects.toString(key, "");
	}

	static RequestQuery ofId(String id) {
		return new RequestQuery(id, "", "", "", "", "");
	}

	static RequestQuery ofSchema(String schema) {
		return new RequestQuery("", schema, "", "", "", "");
	}

	public boolean isEmpty() {
		return equals(ofId(""));
	}

	@Override
	public boolean test(RequestSummary request) {
		// A reply's id is its request's under another prefix.
		return request.id()
			.contains(this.id.toLowerCase(Locale.ROOT).replaceFirst("^(chatcmpl|cmpl|resp|msg)[-_]", "_"))
				&& (this.schema.isEmpty() || request.schemaIds().contains(this.schema))
				&& (this.event.isEmpty() || request.eventTypes().contains(this.event))
				&& allows(this.model, request.model()) && allows(this.outcome, request.outcome())
				&& allows(this.key, request.key());
	}

	private static boolean allows(String wanted, @Nullable String actual) {
		return wanted.isEmpty() || wanted.equals(actual);
	}

}
