package dev.formwork.constraint.check;

import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

import dev.formwork.constraint.SchemaCheck.Result;
import dev.formwork.grammar.Grammar;
import dev.formwork.grammar.GrammarOptions;
import dev.formwork.grammar.GrammarOptions.AdditionalProperties;
import dev.formwork.grammar.GrammarOptions.PropertyOrder;
import dev.formwork.schema.SchemaException;

import static java.util.Objects.requireNonNullElse;

/**
 * Finds why a grammar refuses a valid text. A constraint is to blame if the grammar
 * without it gets past the refused character.
 */
final class Narrowings {

	private final GrammarOptions options;

	private final Function<GrammarOptions, Grammar> compiler;

	private final Map<GrammarOptions, Optional<Grammar>> grammars = new HashMap<>();

	Narrowings(GrammarOptions options, Function<GrammarOptions, Grammar> compiler) {
		this.options = options;
		this.compiler = compiler;
	}

	String explain(String text, Result rejection) {
		int start = text.offsetByCodePoints(0, requireNonNullElse(rejection.offset(), 0));
		String expected = "it would go on with " + rejection.expected();
		if (start == text.length()) {
			return expected;
		}
		String upToRefused = text.substring(0, text.offsetByCodePoints(start, 1));
		if (takes(upToRefused, PropertyOrder.ANY, this.options.additionalProperties())) {
			return "the keys are not in the order that property_order asks for";
		}
		if (takes(upToRefused, PropertyOrder.ANY, AdditionalProperties.SCHEMA)) {
			return "it has a key that the schema does not name, and additional_properties is closed";
		}
		char refused = text.charAt(start);
		if (Character.isWhitespace(refused) || " ".equals(rejection.expected())) {
			return "the whitespace is not as the whitespace constraint has it; " + expected;
		}
		return "this spelling is not offered; " + expected;
	}

	private boolean takes(String prefix, PropertyOrder order, AdditionalProperties otherKeys) {
		GrammarOptions wider = new GrammarOptions(this.options.whitespace(), this.options.maxWhitespace(), order,
				otherKeys);
		return !wider.equals(this.options) && this.grammars.computeIfAbsent(wider, this::compile)
			.filter((grammar) -> grammar.newMatcher().advance(prefix.getBytes(StandardCharsets.UTF_8)))
			.isPresent();
	}

	private Optional<Grammar> compile(GrammarOptions wider) {
		try {
			return Optional.of(this.compiler.apply(wider));
		}
		catch (SchemaException tooComplexThatWay) {
			return Optional.empty();
		}
	}

}
