package dev.formwork.constraint.check;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import dev.formwork.automaton.PcrePattern;
import dev.formwork.automaton.WorkBudget;
import dev.formwork.constraint.SchemaCheck.Note;
import dev.formwork.schema.KeywordNames;
import dev.formwork.schema.SchemaDocument;
import dev.formwork.schema.SchemaPosition;
import dev.formwork.schema.UnwritableProperties;
import dev.formwork.schema.repair.RepairedSchema;
import dev.formwork.support.DeepStack;
import tools.jackson.databind.JsonNode;

/** Lists what in a schema that compiles may not do what its author expects. */
final class SchemaNotes {

	private static final int MAX_CHARACTERS = 300_000;

	/** The members under which requests, formats and tools hold a schema. */
	private static final List<String> WRAPPING = List.of("response_format", "json_schema", "schema", "tools",
			"function", "parameters", "input_schema", "inputSchema", "outputSchema", "guided_json");

	private static final Pattern BARE_POSIX_CLASS = Pattern.compile("(?<!\\\\)\\[:([a-z]{4,6}):]");

	private final RepairedSchema schema;

	private final List<Note> notes = new ArrayList<>();

	private long characters;

	private SchemaNotes(RepairedSchema schema) {
		this.schema = schema;
	}

	static List<Note> of(RepairedSchema schema, SentSchema sent) {
		SchemaNotes notes = new SchemaNotes(schema);
		schema.repairs().forEach((repair) -> notes.notes.add(new Note(repair.pointer(), repair.detail())));
		sent.repeatedKeys()
			.forEach((pointer) -> notes.notes
				.add(new Note(pointer, "This key is repeated, and only its last value counts")));
		return DeepStack.call(() -> {
			try {
				return WorkBudget.runJob(schema.document().limits().maxWork(), notes::search);
			}
			catch (WorkBudget.ExhaustedException | StackOverflowError ex) {
				notes.notes.add(new Note("", "The search for more notes took too much work, and was given up"));
				return notes.notes;
			}
		});
	}

	private List<Note> search() {
		SchemaDocument document = this.schema.document();
		if (document.assertsNothing()) {
			noteWrapper(document.source());
		}
		for (SchemaPosition position : SchemaPosition.in(document.source())) {
			for (String keyword : position.node().propertyNames()) {
				remarkOn(keyword, position).ifPresent((remark) -> add(position.pointerTo(keyword), remark));
			}
		}
		UnwritableProperties.in(document)
			.forEach((pointer) -> add(pointer,
					"This property can never be written: its schema allows no value, or another keyword rules it out"));
		if (this.characters >= MAX_CHARACTERS) {
			this.notes.add(new Note("", "There are more notes, which are not listed"));
		}
		return this.notes;
	}

	private void noteWrapper(JsonNode root) {
		Optional<String> inner = WRAPPING.stream().filter(root::hasNonNull).findFirst();
		if (inner.isPresent()) {
			add("", "This constrains nothing, because it is a wrapper: send only the schema under '" + inner.get()
					+ "'");
		}
		else if (!KeywordNames.ALL.containsAll(root.propertyNames())) {
			add("", "This constrains nothing, because none of its keys is a keyword that restricts a value. "
					+ "The keys of an object belong under 'properties'");
		}
	}

	private static Optional<String> remarkOn(String keyword, SchemaPosition position) {
		JsonNode value = position.node().path(keyword);
		if (position.ignores(keyword)) {
			return Optional.of(keyword + (position.isReferenceOnly()
					? " is ignored: the draft that $schema names reads nothing beside a $ref"
					: " is ignored: the draft that $schema names does not have it"));
		}
		if (keyword.equals("nullable") && value.booleanValue(false)) {
			return Optional.of("nullable is ignored "
					+ (position.declaresDialect() ? "in a schema with $schema" : "without repair_schema")
					+ "; add \"null\" to the type");
		}
		if (keyword.equals(KeywordNames.VERBATIM) && value.booleanValue(false)) {
			return Optional.of(mayBeString(position.node().path("type"))
					? "This check has no messages, so here x-verbatim allows any string but the empty one"
					: "x-verbatim has no effect here, because it applies only to a string. "
							+ "For the strings in an array or an object, put it on their own schemas");
		}
		if (keyword.equals("format") && value.isString()) {
			return NearMisses.FORMATS.meantBy(value.stringValue())
				.map((meant) -> "'%s' is not a known format, and is ignored. Did you mean '%s'?"
					.formatted(value.stringValue(), meant));
		}
		if (keyword.equals("pattern") && value.isString()) {
			Matcher bare = BARE_POSIX_CLASS.matcher(value.stringValue());
			return (bare.find() && PcrePattern.isPosixClass(bare.group(1))) ? Optional.of(bare.group()
					+ " is read as a list of characters. As a POSIX class it needs repair_schema, and a bracket around it: ["
					+ bare.group() + "]") : Optional.empty();
		}
		return NearMisses.KEYWORDS.meantBy(keyword)
			.map((meant) -> "'%s' is not a keyword, and is ignored. Did you mean '%s'?".formatted(keyword, meant));
	}

	private static boolean mayBeString(JsonNode type) {
		return type.isArray() ? type.valueStream().anyMatch(SchemaNotes::mayBeString)
				: type.stringValue("string").equals("string");
	}

	private void add(String pointer, String detail) {
		if (this.characters < MAX_CHARACTERS) {
			this.characters += pointer.length() + detail.length();
			this.notes.add(new Note(this.schema.pointerAsWritten(pointer), detail));
		}
	}

}
