package dev.formwork.openai;

import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

import dev.formwork.cfg.syntax.GrammarSource;
import dev.formwork.constraint.ConstraintProperties;
import dev.formwork.constraint.GrammarCache;
import dev.formwork.constraint.SchemaCheck;
import dev.formwork.constraint.check.GrammarReview;
import dev.formwork.generation.ServedModels;
import dev.formwork.generation.WaitingRoom;
import dev.formwork.web.ApiException;
import dev.formwork.web.Exchange;
import dev.formwork.web.RequestConstraints;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.ExampleObject;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.validation.Valid;
import jakarta.validation.constraints.Max;
import jakarta.validation.constraints.NotNull;
import jakarta.validation.constraints.PositiveOrZero;
import org.jspecify.annotations.Nullable;

import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;

import static java.util.Objects.requireNonNullElse;

@Tag(name = "Schemas")
@RestController
class GrammarCheckController {

	static final String GBNF_EXAMPLE = """
			{"grammar": "root ::= sum\\nsum ::= sum [+-] term | term\\nterm ::= [0-9]+ | \\"(\\" sum \\")\\"",
			 "texts": ["(1+2)-3", "1++2"], "samples": 3, "seed": 1}
			""";

	static final String LARK_EXAMPLE = """
			{"grammar": "start: \\"SELECT\\" CNAME (\\",\\" CNAME)* \\"FROM\\" CNAME\\n%import common (CNAME, WS)\\n%ignore WS",
			 "syntax": "lark", "texts": ["SELECT name, age FROM people", "SELECT name"]}
			""";

	private final ServedModels models;

	private final GrammarCache grammars;

	private final ConstraintProperties defaults;

	GrammarCheckController(ServedModels models, GrammarCache grammars, ConstraintProperties defaults) {
		this.models = models;
		this.grammars = grammars;
		this.defaults = defaults;
	}

	@Operation(summary = "Compile a GBNF or Lark grammar, try texts on it and draw samples, without running the model",
			requestBody = @io.swagger.v3.oas.annotations.parameters.RequestBody(
					content = @Content(examples = { @ExampleObject(name = "GBNF", value = GBNF_EXAMPLE),
							@ExampleObject(name = "Lark", value = LARK_EXAMPLE) })))
	@PostMapping(path = "/v1/grammars/check", consumes = MediaType.APPLICATION_JSON_VALUE,
			produces = MediaType.APPLICATION_JSON_VALUE)
	SchemaCheck check(@Valid @RequestBody GrammarCheckRequest body,
			@RequestAttribute(Exchange.ATTRIBUTE) Exchange exchange) {
		try (WaitingRoom.Ticket ticket = exchange.ticket()) {
			return exchange.whileConnected(() -> check(body, ticket));
		}
	}

	private SchemaCheck check(GrammarCheckRequest body, WaitingRoom.Ticket ticket) {
		ticket.endTurn();
		try (ServedModels.Lease lease = this.models.lease(body.model())) {
			GrammarReview review = GrammarReview.of(body.source(),
					RequestConstraints.resolve(body.constraints(), this.defaults), this.grammars,
					lease.model().dialect());
			ticket.takeTurn();
			return review.check(requireNonNullElse(body.texts(), List.of()), requireNonNullElse(body.samples(), 0),
					requireNonNullElse(body.seed(), ThreadLocalRandom.current().nextLong()), ticket::grow);
		}
	}

	/**
	 * The body of {@code POST /v1/grammars/check}.
	 *
	 * @param syntax told from the text if absent
	 * @param model whose vocabulary to use
	 */
	record GrammarCheckRequest(@NotNull String grammar, @Nullable String syntax, @Nullable List<@NotNull String> texts,
			@PositiveOrZero @Max(SchemaCheckRequest.MAX_SAMPLES) @Nullable Integer samples, @Nullable Long seed,
			@Nullable RequestConstraints constraints, @Nullable String model) {

		GrammarSource source() {
			return switch (this.syntax) {
				case null -> GrammarSource.detect(this.grammar);
				case "gbnf" -> new GrammarSource(GrammarSource.Syntax.GBNF, this.grammar);
				case "lark" -> new GrammarSource(GrammarSource.Syntax.LARK, this.grammar);
				case "regex" -> new GrammarSource(GrammarSource.Syntax.REGEX, this.grammar);
				default -> throw ApiException.invalid("syntax",
						"must be gbnf, lark or regex, not " + ApiException.quote(this.syntax));
			};
		}

	}

}
