package dev.formwork.schema;

import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;

import dev.formwork.schema.SchemaException.Kind;
import dev.formwork.support.Internal;
import dev.formwork.support.JsonErrors;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * A schema as it was sent, within the limits on size. Its keywords are read only when
 * they are needed, so that finding a cached grammar costs no more than a fingerprint.
 */
public final class SchemaDocument {

	private static final JsonMapper JSON = JsonMapper
		.builder(JsonFactory.builder()
			.streamReadConstraints(StreamReadConstraints.builder().maxNestingDepth(2000).build())
			.build())
		.enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
		.build();

	private final JsonNode source;

	private final SchemaLimits limits;

	private final long sizeInBytes;

	private final boolean repaired;

	private volatile @Nullable List<Subschema> subschemas;

	private SchemaDocument(JsonNode source, SchemaLimits limits, long sizeInBytes, boolean repaired) {
		this.source = source;
		this.limits = limits;
		this.sizeInBytes = sizeInBytes;
		this.repaired = repaired;
	}

	/**
	 * Reads a schema from its JSON text.
	 * @throws SchemaException if the text is no schema, or is past the limits
	 */
	public static SchemaDocument parse(String json, SchemaLimits limits) {
		try {
			String text = json.startsWith("\uFEFF") ? json.substring(1) : json;
			requireFewTokens(text, limits.maxBytes() / 2);
			return of(JSON.readTree(text), limits);
		}
		catch (StreamConstraintsException ex) {
			throw new SchemaException(Kind.TOO_COMPLEX, "", "", ex.getOriginalMessage());
		}
		catch (JacksonException | NumberFormatException ex) {
			throw new SchemaException(Kind.INVALID, "", "", "it is not JSON" + ((ex instanceof JacksonException jackson)
					? JsonErrors.whereAndWhy(jackson) : ": " + ex.getMessage()));
		}
	}

	/**
	 * Counts with a streaming parser, since a tree can be thirty times the size of its
	 * text.
	 */
	private static void requireFewTokens(String json, int most) {
		if (json.length() <= most) {
			return;
		}
		try (JsonParser parser = JSON.createParser(json)) {
			for (int tokens = 0; parser.nextToken() != null; tokens++) {
				if (tokens > most) {
					throw new SchemaException(Kind.TOO_COMPLEX, "", "",
							"it has more than " + most + " JSON tokens, one for every two bytes of the limit on size");
				}
			}
		}
	}

	/**
	 * Takes a schema that has already been parsed.
	 * @param source read with exact decimals, and never changed afterwards
	 * @throws SchemaException if the value is no schema, or is past the limits
	 */
	public static SchemaDocument of(JsonNode source, SchemaLimits limits) {
		if (!source.isObject() && !source.isBoolean()) {
			throw new SchemaException(Kind.INVALID, "", "", "a schema is a JSON object or a boolean");
		}
		long size = compactSize(source, 1, limits.maxDepth());
		if (size > limits.maxBytes()) {
			throw new SchemaException(Kind.TOO_COMPLEX, "", "",
					"it has " + size + " bytes, and the limit is " + limits.maxBytes());
		}
		return new SchemaDocument(source, limits, size, false);
	}

	/**
	 * What repairs have made of this schema. It may have grown past the limits on size,
	 * and its patterns may have atomic groups and possessive quantifiers.
	 */
	@Internal
	public SchemaDocument repairedTo(JsonNode repairedSource) {
		return new SchemaDocument(repairedSource, limits, compactSize(repairedSource, 1, Integer.MAX_VALUE), true);
	}

	private static long compactSize(JsonNode node, int depth, int maxDepth) {
		if (!node.isContainer()) {
			return node.isString() ? quotedSize(node.stringValue()) : node.asString().length();
		}
		if (depth > maxDepth) {
			throw new SchemaException(Kind.TOO_COMPLEX, "", "", "it nests more than " + maxDepth + " deep");
		}
		long size = 1L + Math.max(1, node.size());
		for (Map.Entry<String, JsonNode> member : node.properties()) {
			size += quotedSize(member.getKey()) + 1;
		}
		for (JsonNode child : node) {
			size += compactSize(child, depth + 1, maxDepth);
		}
		return size;
	}

	private static int quotedSize(String text) {
		return text.getBytes(StandardCharsets.UTF_8).length + 2;
	}

	public JsonNode source() {
		return source;
	}

	public SchemaLimits limits() {
		return limits;
	}

	/** The size of its JSON without whitespace. */
	@Internal
	public long sizeInBytes() {
		return sizeInBytes;
	}

	/**
	 * How many subschemas the root reaches.
	 * @throws SchemaException if the schema is invalid
	 */
	@Internal
	public int subschemaCount() {
		return subschemas().size();
	}

	/**
	 * Whether the root has no keyword that asserts anything.
	 * @throws SchemaException if the schema is invalid
	 */
	@Internal
	public boolean assertsNothing() {
		return subschemas().getFirst().keywords.isEmpty();
	}

	/**
	 * Whether a subschema that the root reaches has {@code x-verbatim}.
	 * @throws SchemaException if the schema is invalid
	 */
	@Internal
	public boolean hasVerbatim() {
		return subschemas().stream()
			.flatMap((subschema) -> subschema.keywords.stream())
			.anyMatch((keyword) -> keyword.assertion() instanceof Assertion.Verbatim);
	}

	/**
	 * A SHA-256 that ignores whitespace and the order of keywords, but not the order of
	 * {@code properties}, which changes the grammar.
	 */
	public String fingerprint() {
		return Fingerprint.of(source);
	}

	/**
	 * The same assertions in draft 2020-12, with every reference resolved to an entry of
	 * the root's {@code $defs}.
	 * @throws SchemaException if the schema is invalid
	 */
	public JsonNode upgraded() {
		return UpgradedSchema.of(subschemas());
	}

	/** The subschemas that the root reaches, by id, starting with the root. */
	List<Subschema> subschemas() {
		List<Subschema> read = subschemas;
		if (read == null) {
			read = SchemaReader.read(source, repaired);
			subschemas = read;
		}
		return read;
	}

}
