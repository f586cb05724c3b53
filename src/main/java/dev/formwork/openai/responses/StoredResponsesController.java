package dev.formwork.openai.responses;

import dev.formwork.generation.MemoryLedger;
import dev.formwork.security.DataOwner;
import dev.formwork.store.JsonStore;
import dev.formwork.web.ApiException;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import tools.jackson.databind.JsonNode;

import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = "Responses")
@RestController
@RequestMapping(path = "/v1/responses/{id}", produces = MediaType.APPLICATION_JSON_VALUE)
class StoredResponsesController {

	private final JsonStore store;

	private final MemoryLedger ledger;

	StoredResponsesController(JsonStore store, MemoryLedger ledger) {
		this.store = store;
		this.ledger = ledger;
	}

	@Operation(summary = "Get a stored response")
	@GetMapping
	JsonNode get(@PathVariable String id, @Parameter(hidden = true) @RequestParam(defaultValue = "") String stream,
			HttpServletRequest http) {
		if (stream.equals("true")) {
			throw ApiException.unsupported("stream", "'stream' is not offered for a stored response.");
		}
		try (MemoryLedger.Reservation memory = this.ledger.open()) {
			return new StoredResponses(this.store, DataOwner.of(http), memory::addParsedBody).response(id);
		}
	}

	@Operation(summary = "Delete a stored response")
	@DeleteMapping
	Deletion delete(@PathVariable String id, HttpServletRequest http) {
		try (MemoryLedger.Reservation memory = this.ledger.open()) {
			new StoredResponses(this.store, DataOwner.of(http), memory::addParsedBody).delete(id);
			return new Deletion(id, "response.deleted", true);
		}
	}

	record Deletion(String id, String object, boolean deleted) {
	}

}
