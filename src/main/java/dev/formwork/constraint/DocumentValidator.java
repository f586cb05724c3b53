package dev.formwork.constraint;

import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

import com.networknt.schema.Error;
import com.networknt.schema.ExecutionContext;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SchemaRegistryConfig;
import com.networknt.schema.dialect.Dialect;
import com.networknt.schema.dialect.Dialects;
import com.networknt.schema.format.Format;
import com.networknt.schema.path.PathType;
import dev.formwork.automaton.BacktrackingPattern;
import dev.formwork.automaton.BeyondReachException;
import dev.formwork.automaton.Patterns;
import dev.formwork.schema.Formats;
import dev.formwork.schema.SchemaDocument;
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

	private static final JsonMapper JSON = JsonMapper
		.builder(JsonFactory.builder()
			.streamReadConstraints(StreamReadConstraints.builder()
				.maxNestingDepth(Integer.MAX_VALUE)
				.maxNameLength(Integer.MAX_VALUE)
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
		.regularExpressionFactory((source) -> {
			Patterns.checkSyntax(source);
			return new BacktrackingPattern(source)::foundIn;
		})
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
		.build();

	/** Past this, an integer is left as a decimal and not written out. */
	private static final int MAX_INTEGER_DIGITS = 2000;

	private final SchemaDocument document;

	private volatile @Nullable Schema schema;

	public DocumentValidator(SchemaDocument document) {
		this.document = document;
	}

	/**
	 * The first thing wrong with the text, if it is not JSON that satisfies the schema.
	 */
	public Optional<Violation> check(String json) {
		try {
			JsonNode value = JSON.readTree(json);
			if (value.isMissingNode()) {
				return Optional.of(new Violation("", "the text is empty"));
			}
			List<Error> errors = schema().validate(withOneSpellingPerNumber(value));
			return errors.stream()
				.findFirst()
				.map((error) -> new Violation(error.getInstanceLocation().toString(), error.getMessage()));
		}
		catch (JacksonException ex) {
			return Optional.of(new Violation("", "the text is not JSON: " + ex.getOriginalMessage()));
		}
		catch (BeyondReachException ex) {
			return Optional.of(new Violation("", "a pattern takes too long to check (" + ex.reason() + ")"));
		}
		catch (StackOverflowError ex) {
			return Optional.of(new Violation("", "the document nests too deep to be checked"));
		}
	}

	private Schema schema() {
		Schema known = schema;
		if (known == null) {
			known = SchemaRegistry
				.withDefaultDialect(DIALECT,
						(registry) -> registry.schemaRegistryConfig(CONFIG)
							.schemaLoader((loader) -> loader.fetchRemoteResources(false).allow((_) -> false)))
				.getSchema(withOneSpellingPerNumber(document.upgraded()));
			schema = known;
		}
		return known;
	}

	/**
	 * The validator compares nested values by their Java types, so that [1] is not [1.0].
	 */
	private static JsonNode withOneSpellingPerNumber(JsonNode node) {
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
		BigDecimal number = node.decimalValue().stripTrailingZeros();
		return (number.scale() <= 0 && number.scale() > -MAX_INTEGER_DIGITS) ? nodes.numberNode(number.toBigInteger())
				: nodes.numberNode(number);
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

	/**
	 * Something that is wrong with a document.
	 *
	 * @param pointer the place in the output
	 */
	public record Violation(String pointer, String message) {
	}

}
