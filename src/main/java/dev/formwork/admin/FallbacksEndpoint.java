package dev.formwork.admin;

import java.util.List;
import java.util.Map;

import org.jspecify.annotations.Nullable;

import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.web.annotation.WebEndpoint;
import org.springframework.stereotype.Component;

/** Lists the latest fallback events, the newest first. */
@Component
@WebEndpoint(id = "fallbacks")
class FallbacksEndpoint {

	private final RequestBoard board;

	FallbacksEndpoint(RequestBoard board) {
		this.board = board;
	}

	@ReadOperation
	Map<String, List<LoggedEvent>> events(@Nullable String type, @Nullable String schema) {
		return Map.of("events", this.board.events(type, schema));
	}

}
