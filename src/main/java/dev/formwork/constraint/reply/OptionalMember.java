package dev.formwork.constraint.reply;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Collectors;

import dev.formwork.constraint.AllowedTokens;
import dev.formwork.constraint.OutputPlan;
import dev.formwork.constraint.symbols.JsonCursor;
import dev.formwork.constraint.symbols.JsonCursor.Position;
import dev.formwork.support.Bytes;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * Lets a model <em>decline</em> an optional key by writing {@code null}, where the schema
 * allows no {@code null}.
 * <p>
 * Models tend to go through every key that they were shown. With nothing to say for one,
 * they write <code>, "city": null</code>, and a plain mask would make them invent a city.
 * So a member is held back from its comma until its value begins. If that is such a
 * {@code null}, the document goes back to before the comma, and the client never sees the
 * member. The matcher goes back too, so what the client gets is valid under any schema.
 *
 * @param optionalKeys those that some object of the request's schemas does not require
 * @param start the document before the open member's comma, or after the brace if it is
 * the first; null once the member is sure to stay
 * @param key null until it has been written
 * @param declined the keys that were declined since the latest value
 */
record OptionalMember(Set<String> optionalKeys, Document.@Nullable Mark start, @Nullable String key,
		Set<String> declined) {

	static OptionalMember before(OutputPlan plan) {
		Set<String> keys = new HashSet<>();
		plan.schemas().forEach((schema) -> addOptionalKeys(schema.json(), keys));
		return before(keys);
	}

	static OptionalMember before(Set<String> optionalKeys) {
		return new OptionalMember(optionalKeys, null, null, Set.of());
	}

	/**
	 * A key too many is only held back for a token more. The matcher has the last word.
	 */
	private static void addOptionalKeys(JsonNode schema, Set<String> keys) {
		Set<String> required = schema.path("required")
			.valueStream()
			.map((name) -> name.stringValue(""))
			.collect(Collectors.toSet());
		schema.path("properties")
			.propertyNames()
			.stream()
			.filter((name) -> !required.contains(name))
			.forEach(keys::add);
		schema.forEach((child) -> addOptionalKeys(child, keys));
	}

	/** The state after a symbol that the document is about to take. */
	OptionalMember after(byte symbol, Document document) {
		if (this.optionalKeys.isEmpty()) {
			return this;
		}
		JsonCursor cursor = document.cursor();
		return switch (cursor.position()) {
			case IN_STRING, BEFORE_COLON -> this;
			case BEFORE_KEY -> (symbol == '}') ? kept() : (this.start != null) ? this : startingAt(document, Set.of());
			case IN_KEY -> (symbol == '"' && !cursor.isEscaped()) ? named(cursor.text()) : this;
			case BEFORE_VALUE -> Bytes.isWhitespace(symbol) ? this : kept();
			case IN_NUMBER, IN_LITERAL, AFTER_VALUE ->
				(symbol == ',' && !cursor.isInArray()) ? startingAt(document, Set.of()) : this;
		};
	}

	private OptionalMember startingAt(Document document, Set<String> declined) {
		return new OptionalMember(this.optionalKeys, document.mark(), null, declined);
	}

	private OptionalMember named(byte[] unclosed) {
		String key = (Bytes.indexOf(unclosed, '\\') < 0)
				? new String(unclosed, 1, unclosed.length - 1, StandardCharsets.UTF_8)
				: JsonMapper.shared().readTree(Bytes.concat(unclosed, Bytes.of('"'))).stringValue();
		return (this.start != null && this.optionalKeys.contains(key))
				? new OptionalMember(this.optionalKeys, this.start, key, this.declined) : kept();
	}

	/** The state in which the open member can no longer be declined. */
	OptionalMember kept() {
		return (this.start == null) ? this : before(this.optionalKeys);
	}

	/** As much of the JSON that must come next as leaves the model room to decline. */
	byte[] beforeChoice(byte[] json) {
		int colon = Bytes.indexOf(json, ':');
		if (this.key != null && colon != 0) {
			return Bytes.NONE;
		}
		return (colon < 0 || this.optionalKeys.isEmpty()) ? json : Arrays.copyOf(json, colon + 1);
	}

	/**
	 * Takes a symbol that the schema refuses as the start of a {@code null} that
	 * declines, and takes the member out of the document.
	 * @param json the notation that has read up to here
	 * @return null, with the document as it was, if the symbol is no such thing or the
	 * object needs this key
	 */
	@Nullable Declined decline(byte symbol, Document document, JsonNotation json) {
		Document.Mark start = this.start;
		if (symbol != 'n' || document.cursor().position() != Position.BEFORE_VALUE || start == null || this.key == null
				|| start.matcher().openContainers().getLast().missingKeys().contains(this.key)) {
			return null;
		}
		// The matcher forgets a declined key, so it would let the model loop over it.
		boolean mustClose = this.declined.contains(this.key);
		if (mustClose && !start.matcher().copy().advance(Bytes.of('}'))) {
			return null;
		}
		Set<String> declined = new HashSet<>(this.declined);
		declined.add(this.key);
		// A number before the comma has ended, as if a space had followed it.
		document
			.rewind(new Document.Mark(start.matcher(), start.cursor().after((byte) ' '), start.held(), start.length()));
		return new Declined(json.decided(), declined, mustClose, "ull", false);
	}

	/**
	 * The notation from the first letter of such a {@code null} to the comma or brace
	 * after it.
	 *
	 * @param mustClose whether no other member may follow
	 * @param letters those of {@code null} that are still to come
	 * @param isMask whether to read only what the model is offered. The server's own
	 * ending goes on from the matcher, which knows of no {@code null} to finish.
	 */
	record Declined(JsonNotation json, Set<String> declined, boolean mustClose, String letters,
			boolean isMask) implements Notation {

		@Override
		public @Nullable Notation read(byte symbol, Document document) {
			if (!this.letters.isEmpty() && symbol == this.letters.charAt(0)) {
				return new Declined(this.json, this.declined, this.mustClose, this.letters.substring(1), this.isMask);
			}
			boolean isOffered = this.letters.isEmpty()
					&& (symbol == '}' || Bytes.isWhitespace(symbol) || (symbol == ',' && !this.mustClose));
			if (this.isMask && !isOffered) {
				return null;
			}
			if (Bytes.isWhitespace(symbol)) {
				return document.write(Bytes.of(symbol)) ? this : null;
			}
			if (symbol != ',') {
				return this.json.read(symbol, document);
			}
			OptionalMember next = this.json.member().startingAt(document, this.declined);
			// An object that has lost its first member needs no comma.
			JsonNotation after = (document.cursor().position() == Position.BEFORE_KEY) ? this.json
					: this.json.read(symbol, document);
			return (after != null) ? after.with(next) : null;
		}

		@Override
		public byte stringEnd() {
			return this.json.stringEnd();
		}

		@Override
		public void allow(Document document, AllowedTokens allowed) {
			allowed.clear();
			ReadableTokens.addAll(document.lexicon(),
					document.in(new Declined(this.json, this.declined, this.mustClose, this.letters, true)), allowed);
		}

		@Override
		public Spelling spell(byte[] json) {
			return new Spelling(json, this.json);
		}

		@Override
		public byte[] dictate(byte[] json) {
			return this.letters.getBytes(StandardCharsets.US_ASCII);
		}

		@Override
		public byte[] toJson(byte[] symbols) {
			return symbols;
		}

	}

}
