package dev.formwork.web;

import dev.formwork.support.Internal;
import tools.jackson.databind.json.JsonMapper;

import org.springframework.stereotype.Component;

/** Opens the {@link EventStream} of a streamed reply. */
@Internal
@Component
public class EventStreams {

	private final JsonMapper json;

	private final StreamProperties properties;

	EventStreams(JsonMapper json, StreamProperties properties) {
		this.json = json;
		this.properties = properties;
	}

	public EventStream open(Exchange exchange) {
		return new EventStream(exchange, this.json, this.properties);
	}

}
