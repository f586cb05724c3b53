package dev.formwork.admin;

import java.util.List;
import java.util.Map;
import java.util.Optional;

import dev.formwork.security.Refusal;
import org.jspecify.annotations.Nullable;

import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.annotation.WriteOperation;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.boot.actuate.endpoint.web.annotation.WebEndpoint;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Component;

/** Lists the live requests, describes one, and ends it. */
@Component
@WebEndpoint(id = "decoding")
class DecodingEndpoint {

	private final RequestBoard board;

	DecodingEndpoint(RequestBoard board) {
		this.board = board;
	}

	@ReadOperation
	Map<String, List<RequestSummary>> requests() {
		return Map.of("requests", this.board.live());
	}

	@ReadOperation
	WebEndpointResponse<Object> request(@Selector String id) {
		return this.board.watch(id).map(WebEndpointResponse<Object>::new).orElseGet(DecodingEndpoint::unknown);
	}

	@WriteOperation
	WebEndpointResponse<Object> act(@Selector String id, @Nullable String action) {
		Optional<Action> known = Action.named(action);
		if (known.isEmpty()) {
			return refuse(HttpStatus.BAD_REQUEST, "invalid_value", "action",
					"'action' must be \"finish\", \"cancel\" or \"watch\".");
		}
		if (this.board.act(id, known.get())) {
			return new WebEndpointResponse<>(Map.of("id", id, "action", Wording.code(known.get())));
		}
		return this.board.detail(id).isPresent()
				? refuse(HttpStatus.CONFLICT, "request_finished", "id", "That request has ended already.") : unknown();
	}

	private static WebEndpointResponse<Object> unknown() {
		return refuse(HttpStatus.NOT_FOUND, "request_not_found", "id",
				"No live or recent request has that id. It is the reply's x-request-id header.");
	}

	private static WebEndpointResponse<Object> refuse(HttpStatus status, String code, String param, String message) {
		return new WebEndpointResponse<>(Refusal.of(code, param, message), status.value());
	}

}
