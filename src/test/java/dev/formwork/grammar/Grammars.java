package dev.formwork.grammar;

import java.nio.charset.StandardCharsets;
import java.util.Random;

import dev.formwork.grammar.GrammarOptions.AdditionalProperties;
import dev.formwork.grammar.GrammarOptions.PropertyOrder;
import dev.formwork.grammar.GrammarOptions.Whitespace;
import dev.formwork.schema.SchemaDocument;
import dev.formwork.schema.SchemaLimits;

/** Short ways to compile and try schemas, in which a backtick may stand for a quote. */
final class Grammars {

	static final GrammarOptions IN_SCHEMA_ORDER = new GrammarOptions(Whitespace.FLEXIBLE, 40, PropertyOrder.SCHEMA,
			AdditionalProperties.CLOSED);

	private Grammars() {
	}

	static SchemaDocument document(String schema) {
		return SchemaDocument.parse(schema.replace('`', '"'), SchemaLimits.DEFAULTS);
	}

	static Grammar compile(String schema) {
		return compile(schema, GrammarOptions.AS_THE_SPEC_READS);
	}

	static Grammar compile(String schema, GrammarOptions options) {
		return Grammar.compile(document(schema), options, TestVocabularies.SMALL);
	}

	static boolean accepts(Grammar grammar, String text) {
		Matcher matcher = grammar.newMatcher();
		return matcher.advance(text.getBytes(StandardCharsets.UTF_8)) && matcher.canEnd();
	}

	static String sample(Grammar grammar, Random random, int freeTokens) {
		return RandomWalk.sample(grammar, random, freeTokens, () -> {
		});
	}

	static Matcher after(Grammar grammar, String prefix) {
		Matcher matcher = grammar.newMatcher();
		if (!matcher.advance(prefix.replace('`', '"').getBytes(StandardCharsets.UTF_8))) {
			throw new AssertionError("Refused: " + prefix);
		}
		return matcher;
	}

}
