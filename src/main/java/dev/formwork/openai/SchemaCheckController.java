package dev.formwork.openai;

import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

import dev.formwork.constraint.ConstraintProperties;
import dev.formwork.constraint.GrammarCache;
import dev.formwork.constraint.SchemaCheck;
import dev.formwork.constraint.check.SchemaReview;
import dev.formwork.generation.ServedModel;
import dev.formwork.generation.ServedModels;
import dev.formwork.generation.WaitingRoom;
import dev.formwork.web.Exchange;
import dev.formwork.web.RequestConstraints;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.ExampleObject;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.validation.Valid;

import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;

import static java.util.Objects.requireNonNullElse;

@Tag(name = "Schemas")
@RestController
class SchemaCheckController {

	static final String TEXTS_EXAMPLE = """
			{"schema": {"type": "object", "required": ["age"],
			            "properties": {"age": {"type": "integer", "minimum": 0, "maximum": 120}}},
			 "texts": ["{\\"age\\": 42}", "{\\"age\\": 420}", "{}"]}
			""";

	static final String SAMPLES_EXAMPLE = """
			{"schema": {"type": "array", "minItems": 2, "maxItems": 3, "uniqueItems": true,
			            "items": {"oneOf": [{"type": "string", "format": "date"}, {"type": "integer", "multipleOf": 7}]}},
			 "samples": 3, "seed": 1, "constraints": {"whitespace": "spaced"}}
			""";

	static final String RELAXED_EXAMPLE = """
			{"schema": {"type": "object", "properties": {"twice": {"type": "string", "pattern": "^(.+)\\\\1$"}}}}
			""";

	private final ServedModels models;

	private final GrammarCache grammars;

	private final ConstraintProperties defaults;

	SchemaCheckController(ServedModels models, GrammarCache grammars, ConstraintProperties defaults) {
		this.models = models;
		this.grammars = grammars;
		this.defaults = defaults;
	}

	@Operation(
			summary = "See what is enforced of a schema, try texts on it and draw samples, without running the model",
			requestBody = @io.swagger.v3.oas.annotations.parameters.RequestBody(
					content = @Content(examples = { @ExampleObject(name = "Try texts", value = TEXTS_EXAMPLE),
							@ExampleObject(name = "Draw samples", value = SAMPLES_EXAMPLE),
							@ExampleObject(name = "A relaxed keyword", value = RELAXED_EXAMPLE) })))
	@PostMapping(path = "/v1/schemas/check", consumes = MediaType.APPLICATION_JSON_VALUE,
			produces = MediaType.APPLICATION_JSON_VALUE)
	SchemaCheck check(@Valid @RequestBody SchemaCheckRequest body,
			@RequestAttribute(Exchange.ATTRIBUTE) Exchange exchange) {
		try (WaitingRoom.Ticket ticket = exchange.ticket()) {
			return exchange.whileConnected(() -> check(body, ticket));
		}
	}

	private SchemaCheck check(SchemaCheckRequest body, WaitingRoom.Ticket ticket) {
		ticket.endTurn();
		try (ServedModels.Lease lease = this.models.lease(body.model())) {
			return check(body, ticket, lease.model());
		}
	}

	private SchemaCheck check(SchemaCheckRequest body, WaitingRoom.Ticket ticket, ServedModel model) {
		SchemaReview review = SchemaReview.of(body.schema(),
				RequestConstraints.resolve(body.constraints(), this.defaults), this.grammars, model.dialect());
		ticket.takeTurn();
		return review.check(model.loaded().tokenizer(), requireNonNullElse(body.texts(), List.of()),
				requireNonNullElse(body.samples(), 0),
				requireNonNullElse(body.seed(), ThreadLocalRandom.current().nextLong()), ticket::grow);
	}

}
