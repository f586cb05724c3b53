package dev.formwork.constraint.conflict;

import java.math.BigDecimal;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;

import dev.formwork.constraint.conflict.Conflict.Site;
import dev.formwork.constraint.conflict.WantedValue.Kind;
import dev.formwork.support.Internal;
import dev.formwork.support.Texts;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonPointer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.databind.node.StringNode;

/**
 * Gives the verdict on each {@link Conflict} of one finished document.
 * <p>
 * Say that the model wanted {@code 250} and the document has {@code 25}. They are not the
 * same value, so the model was overruled. To name the keyword, the judge puts {@code 250}
 * into a copy of the document and asks the validator what is wrong with it.
 */
@Internal
public final class ConflictJudge {

	/**
	 * Each validates the whole document. Later values reuse the answer for their kind.
	 */
	private static final int MOST_KEYWORD_LOOK_UPS = 32;

	private static final int LONGEST_WANTED = 500;

	/** For a value that is valid, but in a spelling that the grammar does not offer. */
	private static final String OTHER_KEYWORD = "type";

	private static final Set<String> CLOSED_LISTS = Set.of("enum", "const");

	private final ObjectMapper json;

	private final JsonNode document;

	private final BiFunction<String, String, Optional<String>> keywords;

	private final Set<String> overruled = new HashSet<>();

	private final Map<String, String> keywordByField = new HashMap<>();

	private int lookUps;

	/**
	 * @param json reads numbers exactly
	 * @param keywords given a JSON text and a pointer, the keyword that the value fails
	 */
	public ConflictJudge(ObjectMapper json, JsonNode document, BiFunction<String, String, Optional<String>> keywords) {
		this.json = json;
		this.document = document;
		this.keywords = keywords;
	}

	/**
	 * Compares what the model wanted with what the document has.
	 * @param lookahead the symbols that the model wrote after the conflict's token, with
	 * no mask
	 * @return empty if the value is unchanged, or has been found overruled already
	 */
	public Optional<Overruling> judge(Conflict conflict, byte[] lookahead) {
		String pointer = conflict.pointer();
		JsonNode written = this.document.at(pointer);
		if (written.isMissingNode() || this.overruled.contains(pointer)) {
			return Optional.empty();
		}
		WantedValue wanted = conflict.wanted(lookahead);
		Optional<JsonNode> replacement = (conflict.site() == Site.LENGTH)
				? otherLength(wanted, written, conflict.items()) : otherValue(wanted, written, conflict.site());
		if (replacement.isEmpty()) {
			return Optional.empty();
		}
		String keyword = keyword(pointer, replacement.get());
		// "Express delivery" picks the label "express", while a length that cuts it there
		// loses a word.
		if (CLOSED_LISTS.contains(keyword) && SameValue.opensWith(wanted.text(), written)) {
			return Optional.empty();
		}
		this.overruled.add(pointer);
		String text = (conflict.site() == Site.LENGTH) ? replacement.get().toString()
				: wanted.text() + (wanted.whole() ? "" : "…");
		// The end is kept, since that is where the text differs from what was written.
		return Optional
			.of(new Overruling(pointer, keyword, Texts.keepEnd(text, LONGEST_WANTED), conflict.probability()));
	}

	private Optional<JsonNode> otherValue(WantedValue wanted, JsonNode written, Site site) {
		// Left to itself, a model often answers in a sentence that has the value in it.
		boolean isSentence = site == Site.START_OF_REPLY
				&& (!wanted.whole() || SameValue.mentions(wanted.text(), written));
		boolean isNoValue = (site == Site.OPENING_QUOTE) ? wanted.kind() != Kind.WORD
				: wanted.kind() == Kind.NOTHING && (!wanted.whole() || site == Site.ITEM);
		return (isSentence || isNoValue || SameValue.test(wanted, written)) ? Optional.empty()
				: Optional.of(asNode(wanted, written));
	}

	/** The array as the model wanted it: ending after so many items, or with one more. */
	private Optional<JsonNode> otherLength(WantedValue next, JsonNode written, int items) {
		ArrayNode wanted = this.json.createArrayNode();
		written.valueStream().limit(items).forEach(wanted::add);
		if (next.kind() == Kind.NOTHING) {
			return (next.whole() == (written.size() > items)) ? Optional.of(wanted) : Optional.empty();
		}
		boolean repeats = next.whole() && written.valueStream().anyMatch((item) -> SameValue.test(next, item));
		return (written.size() > items || repeats) ? Optional.empty()
				: Optional.of(wanted.add(asNode(next, written.path(items - 1))));
	}

	/** Quoting is not what a schema objects to, so the value takes the other's type. */
	private JsonNode asNode(WantedValue wanted, JsonNode other) {
		if (wanted.kind() == Kind.NOTHING) {
			return this.json.nullNode();
		}
		if (wanted.kind() == Kind.STRING && !other.isNumber()) {
			return StringNode.valueOf(wanted.text());
		}
		Optional<BigDecimal> number = Quantities.numberIn(wanted.text());
		if (number.isPresent() && wanted.kind() != Kind.CONTAINER) {
			return other.isString() ? StringNode.valueOf(wanted.text())
					: this.json.getNodeFactory().numberNode(number.get());
		}
		try {
			JsonNode value = this.json.readTree(wanted.text());
			return value.isMissingNode() ? StringNode.valueOf("") : value;
		}
		catch (JacksonException | NumberFormatException notJson) {
			return (wanted.kind() != Kind.CONTAINER) ? StringNode.valueOf(wanted.text())
					: wanted.text().startsWith("[") ? this.json.createArrayNode() : this.json.createObjectNode();
		}
	}

	private String keyword(String pointer, JsonNode wanted) {
		String field = pointer.replaceAll("/\\d+(?=/|$)", "/*");
		if (++this.lookUps <= MOST_KEYWORD_LOOK_UPS) {
			String text = replaced(JsonPointer.compile(pointer), wanted).toString();
			// A repeated item, or the tag of another branch, is at fault further out.
			this.keywordByField.put(field,
					this.keywords.apply(text, pointer).or(() -> this.keywords.apply(text, "")).orElse(OTHER_KEYWORD));
		}
		return this.keywordByField.getOrDefault(field, OTHER_KEYWORD);
	}

	private JsonNode replaced(JsonPointer pointer, JsonNode value) {
		if (pointer.matches()) {
			return value;
		}
		JsonNode copy = this.document.deepCopy();
		JsonNode parent = copy.at(pointer.head());
		if (parent instanceof ArrayNode array) {
			array.set(pointer.last().getMatchingIndex(), value);
		}
		else {
			((ObjectNode) parent).set(pointer.last().getMatchingProperty(), value);
		}
		return copy;
	}

}
