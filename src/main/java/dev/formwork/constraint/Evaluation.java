package dev.formwork.constraint;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;

import com.networknt.schema.Error;
import com.networknt.schema.ExecutionContext;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaContext;
import com.networknt.schema.SchemaLocation;
import com.networknt.schema.keyword.AbstractKeyword;
import com.networknt.schema.keyword.AbstractKeywordValidator;
import com.networknt.schema.keyword.Keyword;
import com.networknt.schema.keyword.KeywordValidator;
import com.networknt.schema.keyword.RefValidator;
import com.networknt.schema.path.NodePath;
import dev.formwork.automaton.WorkBudget;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * One run of the {@link DocumentValidator}'s library over a document. The library tries
 * every branch of a union in full, so an ordinary recursive union would take time
 * exponential in the document's depth. An upgraded schema reaches each subschema through
 * a {@code $ref}, which makes that keyword the one place to remember verdicts and to
 * charge for work.
 */
final class Evaluation extends ExecutionContext {

	/** Stands in for the library's {@code $ref}. */
	static final Keyword REFERENCE = new ReferenceKeyword();

	private static final String DEFINITIONS = "#/$defs/";

	private static final int STEPS_PER_SUBSCHEMA = 25;

	/** For its memory, and that of an error. */
	private static final int STEPS_PER_VERDICT = 75;

	private final JsonNode definitions;

	private final Map<String, Definition> byReference = new HashMap<>();

	private final Map<Question, Optional<Failed>> verdicts = new HashMap<>();

	private final Predicate<String> isSpan;

	private final @Nullable CauseSearch search;

	/** The subschemas that have failed within the one that is running, for the search. */
	private List<CauseSearch.Inner> failedInside = new ArrayList<>();

	/**
	 * The value whose evaluated members an {@code unevaluated*} keyword is waiting for.
	 */
	private @Nullable JsonNode watched;

	private Evaluation(Schema schema, Predicate<String> isSpan, @Nullable CauseSearch search) {
		super(schema.createExecutionContext().getExecutionConfig());
		this.definitions = schema.getSchemaNode().path("$defs");
		this.isSpan = isSpan;
		this.search = search;
	}

	/**
	 * @param schema made from {@code SchemaDocument.upgraded()}
	 * @param document in which no container is shared
	 */
	static Optional<Error> firstError(Schema schema, Predicate<String> isSpan, JsonNode document) {
		Evaluation evaluation = new Evaluation(schema, isSpan, null);
		schema.validate(evaluation, document);
		return evaluation.getErrors().stream().findFirst();
	}

	/** As {@link #firstError}, for the best cause at or under a place in the document. */
	static Optional<Cause> cause(Schema schema, Predicate<String> isSpan, JsonNode document, String pointer) {
		Evaluation evaluation = new Evaluation(schema, isSpan, new CauseSearch(pointer));
		schema.validate(evaluation, document);
		return evaluation.failedInside.stream().findFirst().map((root) -> root.failure().cause());
	}

	/** Whether a string satisfies {@code x-verbatim}. */
	boolean isSpan(String value) {
		return this.isSpan.test(value);
	}

	@SuppressWarnings("ReferenceEquality")
	private void follow(String reference, SchemaLocation from, JsonNode value, NodePath location, Runnable library) {
		WorkBudget.charge(STEPS_PER_SUBSCHEMA);
		Definition definition = this.byReference.computeIfAbsent(reference,
				(_) -> Definition.of(this.definitions.path(reference.substring(DEFINITIONS.length()))));
		// Scalars such as "true" are shared between places, and an error names its place.
		Question question = (value.isContainer() || definition.appliesInPlace())
				? new Question(reference, value, value.isContainer() ? value : location) : null;
		Optional<Failed> verdict = this.verdicts.getOrDefault(question, Optional.empty());
		// What a passing subschema evaluates is noted only by running it.
		if (verdict.isEmpty() && (value == this.watched || !this.verdicts.containsKey(question))) {
			verdict = run(definition, value, library);
			if (question != null) {
				WorkBudget.charge(STEPS_PER_VERDICT);
				this.verdicts.put(question, verdict);
			}
		}
		verdict.ifPresent((failed) -> {
			addError(failed.error());
			if (failed.summary() != null) {
				this.failedInside.add(new CauseSearch.Inner(from.getFragment(), failed.error(), failed.summary()));
			}
		});
	}

	/** Keeps only the first error: a union would gather those of all its branches. */
	private Optional<Failed> run(Definition definition, JsonNode value, Runnable library) {
		WorkBudget.charge(definition.width() + sizeOf(value, definition.comparesValues()));
		List<Error> outerErrors = getErrors();
		JsonNode outerWatched = this.watched;
		List<CauseSearch.Inner> outerFailed = this.failedInside;
		this.failedInside = new ArrayList<>();
		setErrors(new ArrayList<>());
		this.watched = (definition.hasUnevaluated() && value.isContainer()) ? value : outerWatched;
		library.run();
		Optional<Failed> first = getErrors().stream()
			.findFirst()
			.map((error) -> new Failed(error, (this.search == null) ? null
					: this.search.summarize(definition.schema(), value, getErrors(), this.failedInside)));
		this.failedInside = outerFailed;
		setErrors(outerErrors);
		this.watched = outerWatched;
		return first;
	}

	private static long sizeOf(JsonNode value, boolean deep) {
		long size = value.isString() ? value.stringValue().length() / 4 : 2L * value.size();
		for (JsonNode member : deep ? value : List.<JsonNode>of()) {
			size += sizeOf(member, true);
		}
		return size;
	}

	/**
	 * @param summary only if a cause is sought
	 */
	private record Failed(Error error, CauseSearch.@Nullable Failure summary) {
	}

	/**
	 * @param width the entries of its keywords that each run goes through
	 */
	private record Definition(JsonNode schema, long width, boolean appliesInPlace, boolean comparesValues,
			boolean hasUnevaluated) {

		static Definition of(JsonNode schema) {
			long width = 0;
			for (String keyword : List.of("properties", "required", "dependentRequired")) {
				width += sizeOf(schema.path(keyword), true);
			}
			List<JsonNode> enums = schema.findValues("enum").stream().filter(JsonNode::isArray).toList();
			enums.forEach(Definition::chargeForHashing);
			return new Definition(schema, width, hasAny(schema, "allOf", "anyOf", "oneOf", "not", "if"),
					!enums.isEmpty() || schema.has("uniqueItems"),
					hasAny(schema, "unevaluatedItems", "unevaluatedProperties"));
		}

		private static boolean hasAny(JsonNode schema, String... keywords) {
			return List.of(keywords).stream().anyMatch(schema::has);
		}

		/** The library's set of the values compares all those that share a hash. */
		private static void chargeForHashing(JsonNode values) {
			Map<Integer, Integer> counts = new HashMap<>();
			for (JsonNode value : values) {
				int hash = value.isArray() ? value.valueStream().map(Definition::hashOf).toList().hashCode()
						: hashOf(value);
				WorkBudget.charge(counts.merge(hash, 1, Integer::sum) * (1 + sizeOf(value, true) / 8));
			}
		}

		private static int hashOf(JsonNode value) {
			return value.isNumber() ? Double.hashCode(value.decimalValue().doubleValue()) : value.hashCode();
		}

	}

	/** Compares values and places by identity, since hashing either would walk it. */
	private record Question(String reference, JsonNode value, Object place) {

		@Override
		@SuppressWarnings("ReferenceEquality")
		public boolean equals(Object other) {
			return other instanceof Question question && this.value == question.value && this.place == question.place
					&& this.reference.equals(question.reference);
		}

		@Override
		public int hashCode() {
			return Objects.hash(this.reference, System.identityHashCode(this.place));
		}

	}

	private static final class ReferenceKeyword extends AbstractKeyword {

		ReferenceKeyword() {
			super("$ref");
		}

		@Override
		public KeywordValidator newValidator(SchemaLocation at, JsonNode reference, Schema parent,
				SchemaContext context) {
			WorkBudget.charge(4 * STEPS_PER_VERDICT);
			KeywordValidator library = new RefValidator(at, reference, parent, context);
			return new AbstractKeywordValidator(this, reference, at) {

				@Override
				public void validate(ExecutionContext execution, JsonNode value, JsonNode root, NodePath location) {
					((Evaluation) execution).follow(reference.stringValue(), at, value, location,
							() -> library.validate(execution, value, root, location));
				}

			};
		}

	}

}
