package dev.formwork.constraint;

import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.concurrent.atomic.LongAdder;

import dev.formwork.cfg.ContextFreeGrammar;
import dev.formwork.cfg.syntax.GrammarSource;
import dev.formwork.grammar.Grammar;
import dev.formwork.grammar.GrammarOptions;
import dev.formwork.schema.SchemaDocument;
import dev.formwork.schema.repair.RepairedSchema;
import dev.formwork.support.Internal;
import dev.formwork.support.Texts;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

import org.springframework.util.DigestUtils;
import org.springframework.util.StringUtils;

/** A grammar in the {@link GrammarCache}, with what is known about its use. */
public final class CachedGrammar {

	private static final int LONGEST_EXCERPT = 4000;

	private static final int LONGEST_LABEL = 60;

	private static final int ID_LENGTH = 8;

	private final RepairedSchema schema;

	private final Grammar grammar;

	private final @Nullable ContextFreeGrammar contextFree;

	private final DocumentValidator validator;

	private final boolean hasVerbatim;

	private final GrammarOptions options;

	private final Duration compileTime;

	private final String id;

	private final String label;

	private final String excerpt;

	private volatile @Nullable String name;

	private final LongAdder uses = new LongAdder();

	private final LongAdder replies = new LongAdder();

	private final LongAdder closedEarly = new LongAdder();

	CachedGrammar(RepairedSchema schema, GrammarOptions options, Grammar grammar,
			@Nullable ContextFreeGrammar contextFree, Duration compileTime) {
		SchemaDocument document = schema.document();
		this.schema = schema;
		this.grammar = (contextFree != null) ? grammar.retaining(contextFree.sizeInBytes()) : grammar;
		this.contextFree = contextFree;
		this.validator = new DocumentValidator(document);
		this.hasVerbatim = document.hasVerbatim();
		this.options = options;
		this.compileTime = compileTime;
		GrammarSource source = (contextFree != null) ? contextFree.source() : null;
		this.id = ((source != null) ? DigestUtils.md5DigestAsHex(source.toString().getBytes(StandardCharsets.UTF_8))
				: schema.written().fingerprint())
			.substring(0, ID_LENGTH);
		this.label = Texts.keepChars(
				(contextFree != null) ? contextFree.definitionOf(contextFree.startRule()).lines().findFirst().orElse("")
						: label(document.source()),
				LONGEST_LABEL, Texts.ELLIPSIS);
		this.excerpt = Texts.keepChars((source != null) ? source.text() : document.source().toString(), LONGEST_EXCERPT,
				Texts.ELLIPSIS);
	}

	private static String label(JsonNode schema) {
		if (schema.path("title").isString() && !schema.get("title").stringValue().isBlank()) {
			return schema.get("title").stringValue();
		}
		JsonNode properties = schema.path("properties");
		return properties.isEmpty() ? schema.toString() : "{" + String.join(", ", properties.propertyNames()) + "}";
	}

	public Grammar grammar() {
		return this.grammar;
	}

	/** The grammar of the schema's one string, if the request has given one. */
	@Internal
	public @Nullable ContextFreeGrammar contextFree() {
		return this.contextFree;
	}

	@Internal
	public RepairedSchema schema() {
		return this.schema;
	}

	long sizeInBytes() {
		return this.grammar.sizeInBytes() + this.validator.sizeInBytes() + this.schema.sizeInBytes()
				+ 2L * this.excerpt.length();
	}

	DocumentValidator validator() {
		return this.validator;
	}

	/** Whether the validator, if not the grammar too, needs each request's text. */
	boolean hasVerbatim() {
		return this.hasVerbatim;
	}

	public GrammarOptions options() {
		return this.options;
	}

	public Duration compileTime() {
		return this.compileTime;
	}

	/** The start of a digest of the schema or the grammar, the same under any options. */
	public String id() {
		return this.id;
	}

	/** The schema's title, or failing that something to know it by. */
	public String label() {
		return this.label;
	}

	/** What the latest request that named it called the schema, or its tool. */
	@Internal
	public @Nullable String name() {
		return this.name;
	}

	void setName(@Nullable String name) {
		if (StringUtils.hasText(name)) {
			this.name = Texts.keepChars(name, LONGEST_LABEL, Texts.ELLIPSIS);
		}
	}

	/** The schema as JSON or the grammar's text, ending in an ellipsis if it is long. */
	public String excerpt() {
		return this.excerpt;
	}

	/** The uses after the one that compiled it. */
	public long hits() {
		return Math.max(0, this.uses.sum() - 1);
	}

	public long replies() {
		return this.replies.sum();
	}

	public long closedEarly() {
		return this.closedEarly.sum();
	}

	void countUse() {
		this.uses.increment();
	}

	/** Counts a choice that ended under this grammar. */
	public void countReply(boolean interrupted) {
		this.replies.increment();
		this.closedEarly.add(interrupted ? 1 : 0);
	}

}
