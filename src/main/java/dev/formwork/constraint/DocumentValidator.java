package dev.formwork.constraint;

import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.regex.PatternSyntaxException;

import com.networknt.schema.ExecutionContext;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaException;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SchemaRegistryConfig;
import com.networknt.schema.dialect.Dialect;
import com.networknt.schema.dialect.Dialects;
import com.networknt.schema.format.Format;
import com.networknt.schema.path.PathType;
import com.networknt.schema.regex.RegularExpression;
import dev.formwork.automaton.BacktrackingPattern;
import dev.formwork.automaton.BeyondReachException;
import dev.formwork.automaton.Patterns;
import dev.formwork.automaton.WorkBudget;
import dev.formwork.schema.Formats;
import dev.formwork.schema.SchemaDocument;
import dev.formwork.support.DeepStack;
import dev.formwork.support.Internal;
import dev.formwork.support.JsonErrors;
import dev.formwork.support.Texts;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * Checks a finished document with networknt's validator, which shares nothing with the
 * grammar but the reading of the schema and a few formats. Safe for use by several
 * threads.
 */
public final class DocumentValidator {

	/**
	 * On either side of the point, and more than a grammar lets through. Arithmetic on a
	 * number such as 1e999999999 would never end.
	 */
	private static final int MAX_DIGITS = 2500;

	static final JsonMapper JSON = JsonMapper
		.builder(JsonFactory.builder()
			.streamReadConstraints(StreamReadConstraints.builder()
				.maxNestingDepth(Integer.MAX_VALUE)
				.maxNameLength(Integer.MAX_VALUE)
				.maxNumberLength(2 * MAX_DIGITS)
				.build())
			.build())
		.enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
		.enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
		.build();

	private static final SchemaRegistryConfig CONFIG = SchemaRegistryConfig.builder()
		.formatAssertionsEnabled(true)
		.locale(Locale.ENGLISH)
		.pathType(PathType.JSON_POINTER)
		.preloadSchema(false)
		.regularExpressionFactory(DocumentValidator::regularExpression)
		.build();

	/**
	 * The library departs from the RFCs on these: it knows a fixed list of top-level
	 * domains, reads URIs as {@code java.net.URI} does, and refuses "#" in a JSON
	 * pointer.
	 */
	private static final List<String> OWN_FORMATS = List.of("email", "uri", "uri-reference", "iri", "iri-reference",
			"uri-template", "json-pointer", "relative-json-pointer");

	private static final Dialect DIALECT = Dialect.builder(Dialects.getDraft202012())
		.formats(OWN_FORMATS.stream().map(OwnFormat::new).toList())
		.format(new RegexFormat())
		.keyword(Evaluation.REFERENCE)
		.keyword(new VerbatimKeyword())
		.build();

	private static final int LONGEST_MESSAGE = 1000;

	/** For the schema's tree, its copy in the library, and the parsed patterns. */
	private static final long BYTES_PER_SCHEMA_BYTE = 24;

	private static final long BYTES_PER_SUBSCHEMA = 2500;

	private final SchemaDocument document;

	/** Built at its first use, and shared with the validators for other texts. */
	private final AtomicReference<@Nullable Schema> schema;

	private final Predicate<String> isSpan;

	/** It knows no text, so every string but the empty one passes {@code x-verbatim}. */
	public DocumentValidator(SchemaDocument document) {
		this(document, new AtomicReference<>(), (value) -> !value.isEmpty());
	}

	private DocumentValidator(SchemaDocument document, AtomicReference<@Nullable Schema> schema,
			Predicate<String> isSpan) {
		this.document = document;
		this.schema = schema;
		this.isSpan = isSpan;
	}

	/** A validator for which these strings pass {@code x-verbatim}. */
	@Internal
	public DocumentValidator withSpans(Predicate<String> isSpan) {
		return new DocumentValidator(document, schema, isSpan);
	}

	/**
	 * The first thing wrong with the text, if it is not JSON that satisfies the schema. A
	 * text that takes more work to check than its schema may take to compile is not known
	 * to be valid, and gets a violation that says so.
	 */
	public Optional<Violation> check(String json) {
		return DeepStack.call(() -> checkHere(json));
	}

	/**
	 * The keyword of {@link #causeAt}.
	 */
	@Internal
	public Optional<String> keywordAgainst(String json, String pointer) {
		return causeAt(json, pointer).map(Cause::keyword);
	}

	/**
	 * What best explains why the value at a pointer, or one inside it, is invalid,
	 * whatever else is wrong with the text. It is empty if nothing is wrong there, and if
	 * the text is not JSON or cannot be checked.
	 */
	@Internal
	public Optional<Cause> causeAt(String json, String pointer) {
		return DeepStack.call(() -> {
			try {
				JsonNode value = JSON.readTree(json);
				return value.isMissingNode() ? Optional.empty()
						: evaluate(value, (schema, spelled) -> Evaluation.cause(schema, isSpan, spelled, pointer));
			}
			catch (JacksonException | NumberFormatException | BeyondReachException | WorkBudget.ExhaustedException
					| StackOverflowError unchecked) {
				return Optional.empty();
			}
		});
	}

	/** An estimate of the memory that this keeps alive once all its parts have run. */
	long sizeInBytes() {
		return BYTES_PER_SCHEMA_BYTE * document.sizeInBytes() + BYTES_PER_SUBSCHEMA * document.subschemaCount();
	}

	private Optional<Violation> checkHere(String json) {
		try {
			JsonNode value = JSON.readTree(json);
			if (value.isMissingNode()) {
				return Optional.of(new Violation("", "the text is empty"));
			}
			return evaluate(value, (schema, spelled) -> Evaluation.firstError(schema, isSpan, spelled))
				.map((error) -> new Violation(error.getInstanceLocation().toString(),
						Texts.keepStart(error.getMessage(), LONGEST_MESSAGE)));
		}
		catch (JacksonException ex) {
			return Optional.of(new Violation("", "the text is not JSON" + JsonErrors.whereAndWhy(ex)));
		}
		catch (NumberFormatException ex) {
			return unchecked("a number is out of range");
		}
		catch (BeyondReachException ex) {
			return unchecked("a pattern is beyond reach (" + ex.reason() + ")");
		}
		catch (WorkBudget.ExhaustedException ex) {
			return unchecked("it takes too much work");
		}
		catch (StackOverflowError ex) {
			return unchecked("it nests too deep");
		}
	}

	private <T> T evaluate(JsonNode value, BiFunction<Schema, JsonNode, T> question) {
		return WorkBudget.runJob(document.limits().maxWork(), () -> {
			try {
				return question.apply(schema(), withOneSpellingPerNumber(value));
			}
			catch (SchemaException wrapper) {
				throw (wrapper.getCause() instanceof BeyondReachException cause) ? cause : wrapper;
			}
			finally {
				// The library wraps some exceptions, and takes others for a verdict.
				WorkBudget.charge(0);
			}
		});
	}

	private static RegularExpression regularExpression(String source) {
		BacktrackingPattern pattern = new BacktrackingPattern(source);
		return (text) -> {
			try {
				return pattern.foundIn(text);
			}
			catch (BeyondReachException | WorkBudget.ExhaustedException ex) {
				// For an exception that is not its own, the library logs the user's
				// pattern.
				throw new SchemaException(ex);
			}
		};
	}

	private static Optional<Violation> unchecked(String reason) {
		return Optional.of(new Violation("", "the document cannot be checked: " + reason));
	}

	private Schema schema() {
		Schema known = schema.get();
		if (known == null) {
			known = SchemaRegistry
				.withDefaultDialect(DIALECT,
						(registry) -> registry.schemaRegistryConfig(CONFIG)
							.schemaLoader((loader) -> loader.fetchRemoteResources(false).allow((_) -> false)))
				.getSchema(withOneSpellingPerNumber(document.upgraded()));
			schema.set(known);
		}
		return known;
	}

	/**
	 * The validator compares nested values by their Java types, so that [1] is not [1.0].
	 */
	private static JsonNode withOneSpellingPerNumber(JsonNode node) {
		WorkBudget.charge(node.isContainer() ? 2 * WorkBudget.STEPS_PER_ENTRY : 4);
		JsonNodeFactory nodes = JsonNodeFactory.instance;
		if (node.isObject()) {
			ObjectNode object = nodes.objectNode();
			node.properties()
				.forEach((member) -> object.set(member.getKey(), withOneSpellingPerNumber(member.getValue())));
			return object;
		}
		if (node.isArray()) {
			ArrayNode array = nodes.arrayNode();
			node.forEach((item) -> array.add(withOneSpellingPerNumber(item)));
			return array;
		}
		if (!node.isNumber()) {
			return node;
		}
		if (Math.abs((long) node.decimalValue().scale()) > MAX_DIGITS) {
			throw new NumberFormatException();
		}
		BigDecimal number = node.decimalValue().stripTrailingZeros();
		WorkBudget.charge(number.precision() + (long) Math.abs(number.scale()));
		return (number.scale() <= 0) ? nodes.numberNode(number.toBigInteger()) : nodes.numberNode(number);
	}

	private record OwnFormat(String name) implements Format {

		@Override
		public String getName() {
			return name;
		}

		@Override
		public String getMessageKey() {
			return "format." + name;
		}

		@Override
		public boolean matches(ExecutionContext context, String value) {
			return Formats.matches(name, value);
		}

	}

	/** ECMA-262 alone, though the patterns of a repaired schema may go beyond it. */
	private static final class RegexFormat implements Format {

		@Override
		public String getName() {
			return "regex";
		}

		@Override
		public String getMessageKey() {
			return "format.regex";
		}

		@Override
		public boolean matches(ExecutionContext context, String value) {
			try {
				Patterns.checkSyntax(value);
				return true;
			}
			catch (PatternSyntaxException malformed) {
				return false;
			}
		}

	}

	/**
	 * Something that is wrong with a document.
	 *
	 * @param pointer the place in the output
	 */
	public record Violation(String pointer, String message) {
	}

}
