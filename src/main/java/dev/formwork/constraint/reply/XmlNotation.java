package dev.formwork.constraint.reply;

import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.regex.Pattern;

import dev.formwork.constraint.AllowedTokens;
import dev.formwork.constraint.symbols.JsonCursor;
import dev.formwork.constraint.symbols.JsonCursor.Position;
import dev.formwork.constraint.symbols.Lexicon;
import dev.formwork.constraint.symbols.PythonWord;
import dev.formwork.constraint.symbols.RawStrings;
import dev.formwork.support.Bytes;
import dev.formwork.trie.TokenNode;
import org.jspecify.annotations.Nullable;

/**
 * Qwen's arguments in XML, as in {@code <parameter=city>\nParis\n</parameter>\n}. A
 * string has no quotes and no escapes. Any other value is JSON, or Python's {@code True},
 * {@code False} or {@code None}. The arguments end at the slash of {@code </function>}.
 * Clients get compact JSON.
 * <p>
 * Only the schema tells the number {@code 42} from the string, and only what follows
 * tells a line break in a string from the one before the closing tag. So symbols are read
 * as JSON, or as the tag, wherever the schema allows that. If they could be text too,
 * they open a {@link Doubt}, and are read again as text when a later symbol does not fit:
 * {@code 42 Main St} becomes a string at its space.
 *
 * @param owed the rest of a tag or of a Python word, which comes before the part
 * @param value where an argument that is JSON stands, within itself
 */
record XmlNotation(Part part, String owed, JsonCursor value, @Nullable Doubt doubt) implements Notation {

	static final XmlNotation START = at(Part.START, "");

	private static final String OPENING = "parameter=";

	private static final String CLOSING = "\n</parameter>";

	private static final String NEXT_TAG = "\n<";

	private static final Pattern JSON_START = Pattern.compile("[-\\d\\[{]|(true|false|null)?$");

	private static final byte[] QUOTE = Bytes.of('"');

	private static XmlNotation at(Part part, String owed) {
		return new XmlNotation(part, owed, JsonCursor.START, null);
	}

	private XmlNotation with(@Nullable Doubt doubt) {
		return new XmlNotation(this.part, this.owed, this.value, doubt);
	}

	@Override
	public @Nullable XmlNotation read(byte symbol, Document document) {
		if (Lexicon.isMarker(symbol)) {
			return null;
		}
		XmlNotation after = this.owed.isEmpty() ? readInPart(symbol, document) : readOwed(symbol);
		Doubt doubt = this.doubt;
		if (doubt == null) {
			return after;
		}
		if (after == null) {
			XmlNotation text = rereadAsText(doubt, document);
			return (text != null) ? text.read(symbol, document) : null;
		}
		return (after.part == Part.NEXT_TAG && symbol == '>') ? after : after.with(doubt.plus(symbol));
	}

	private @Nullable XmlNotation readOwed(byte symbol) {
		return (symbol == this.owed.charAt(0)) ? new XmlNotation(this.part, this.owed.substring(1), this.value, null)
				: null;
	}

	private @Nullable XmlNotation readInPart(byte symbol, Document document) {
		return switch (this.part) {
			case START -> document.write(Bytes.of(symbol)) ? at(Part.FIRST_TAG, "<") : null;
			case FIRST_TAG, NEXT_TAG -> readTag(symbol, document);
			case KEY -> readKey(symbol, document);
			case BEFORE_VALUE -> readFirstOfValue(symbol, document);
			case STRING -> readString(symbol, document);
			case JSON -> readJson(symbol, document);
		};
	}

	private @Nullable XmlNotation readTag(byte symbol, Document document) {
		if (symbol == '/') {
			return document.write(Bytes.of('}')) ? this : null;
		}
		boolean opens = symbol == 'p' && document.write(bytes((this.part == Part.FIRST_TAG) ? "\"" : ",\""));
		return opens ? at(Part.KEY, OPENING.substring(1)) : null;
	}

	/** A bracket is part of a key only where the key cannot end. */
	private @Nullable XmlNotation readKey(byte symbol, Document document) {
		if (symbol == '>' && document.write(bytes("\":"))) {
			return at(Part.BEFORE_VALUE, "\n");
		}
		return document.write(RawStrings.escape(symbol)) ? this : null;
	}

	private static @Nullable XmlNotation readFirstOfValue(byte symbol, Document document) {
		Doubt doubt = document.accepts(QUOTE) ? new Doubt(document.mark(), Bytes.of(symbol), false) : null;
		XmlNotation json = at(Part.JSON, "").readJson(symbol, document);
		if (json != null) {
			return json.with(doubt);
		}
		return document.write(QUOTE) ? at(Part.STRING, "").readString(symbol, document) : null;
	}

	private @Nullable XmlNotation readString(byte symbol, Document document) {
		byte[] character = RawStrings.escape(symbol);
		if (beginsClosing(symbol)) {
			Doubt doubt = document.accepts(character) ? new Doubt(document.mark(), Bytes.of(symbol), false) : null;
			if (document.write(QUOTE)) {
				return closingAfter(symbol).with(doubt);
			}
		}
		return document.write(character) ? at(Part.STRING, "") : null;
	}

	private @Nullable XmlNotation readJson(byte symbol, Document document) {
		if (this.value.isAtRoot() && this.value.position() == Position.BEFORE_VALUE) {
			PythonWord word = PythonWord.startingWith(symbol);
			if (word != null && document.write(bytes(word.json()))) {
				return afterJson(bytes(word.json()), word.rest());
			}
			if (symbol == '"' || Bytes.isWhitespace(symbol)) {
				return null;
			}
		}
		else if (this.value.isAtRoot() && beginsClosing(symbol)) {
			// The matcher takes a space only after a whole value.
			return document.match(Bytes.of(' ')) ? closingAfter(symbol) : null;
		}
		else if (this.value.isAtRoot() && (symbol == ',' || symbol == '}' || Bytes.isWhitespace(symbol))) {
			return null;
		}
		byte[] json = Bytes.of(symbol);
		boolean isLayout = Bytes.isWhitespace(symbol) && this.value.stringLength() < 0;
		return (isLayout ? document.match(json) : document.write(json)) ? afterJson(json, "") : null;
	}

	private XmlNotation afterJson(byte[] json, String owed) {
		JsonCursor cursor = this.value;
		for (byte one : json) {
			cursor = cursor.after(one);
		}
		return new XmlNotation(Part.JSON, owed, cursor, null);
	}

	/** Models sometimes leave out the line break before the tag. */
	private static boolean beginsClosing(byte symbol) {
		return symbol == '\n' || symbol == '<';
	}

	private static XmlNotation closingAfter(byte symbol) {
		return at(Part.NEXT_TAG, CLOSING.substring(CLOSING.indexOf(symbol) + 1) + NEXT_TAG);
	}

	/** Rewinds the document, and reads the symbols in doubt as a string's characters. */
	private static @Nullable XmlNotation rereadAsText(Doubt doubt, Document document) {
		document.rewind(doubt.mark());
		boolean wholeValue = document.cursor().position() == Position.BEFORE_VALUE;
		XmlNotation text = document.write(wholeValue ? QUOTE : RawStrings.escape(doubt.first())) ? at(Part.STRING, "")
				: null;
		byte[] symbols = doubt.symbols();
		for (int i = wholeValue ? 0 : 1; i < symbols.length && text != null; i++) {
			text = text.read(symbols[i], document);
		}
		return text;
	}

	@Override
	public Document.@Nullable Mark undecidedSince() {
		return (this.doubt != null) ? this.doubt.mark() : null;
	}

	@Override
	public XmlNotation decided() {
		return with(null);
	}

	@Override
	public boolean mayReopenString() {
		return this.doubt != null;
	}

	@Override
	public byte stringEnd() {
		return '\n';
	}

	/** The mask is the union of the two readings' masks. */
	@Override
	public void allow(Document document, AllowedTokens allowed) {
		boolean beforeValue = this.part == Part.BEFORE_VALUE && this.owed.isEmpty();
		Document asItStands = document.in(beforeValue ? at(Part.JSON, "") : decided());
		if (this.owed.isEmpty()
				&& (this.part == Part.KEY || this.part == Part.STRING || this.value.stringLength() >= 0)) {
			asItStands.allowInRawString(asItStands.matcher(), allowed);
		}
		else {
			allowed.clear();
			ReadableTokens.addAll(document.lexicon(), asItStands, allowed);
		}
		Document asText = document.copy();
		XmlNotation text = (this.doubt != null) ? rereadAsText(this.doubt, asText)
				: (beforeValue && asText.write(QUOTE)) ? at(Part.STRING, "") : null;
		if (text != null) {
			AllowedTokens ofText = new AllowedTokens(document.lexicon().size());
			text.allow(asText.in(text), ofText);
			removeOverruns(document, ofText);
			int[] tokens = new int[ofText.count()];
			ofText.copyTo(tokens);
			Arrays.stream(tokens).forEach(allowed::add);
		}
	}

	/** A token that completes the closing tag is no text, whatever else it holds. */
	private void removeOverruns(Document document, AllowedTokens ofText) {
		if (this.part == Part.NEXT_TAG) {
			TokenNode node = document.lexicon().nodeAt(bytes(this.owed.substring(0, this.owed.indexOf('>') + 1)));
			if (node != null) {
				node.forEachToken(ofText::remove);
			}
		}
	}

	@Override
	public boolean hasTags() {
		return true;
	}

	@Override
	public Spelling spell(byte[] json) {
		ByteArrayOutputStream symbols = new ByteArrayOutputStream();
		XmlNotation state = pay(symbols);
		for (int at = 0; at < json.length;) {
			state = state.pay(symbols);
			if ((state.part == Part.KEY || state.part == Part.STRING) && json[at] != '"') {
				at = RawStrings.unescape(json, at, symbols);
			}
			else {
				state = state.spell(json[at++], symbols);
			}
		}
		return new Spelling(symbols.toByteArray(), state);
	}

	private XmlNotation pay(ByteArrayOutputStream symbols) {
		symbols.writeBytes(bytes(this.owed));
		return new XmlNotation(this.part, "", this.value, null);
	}

	/** Spells a byte that is no character of a key or of a bare string. */
	private XmlNotation spell(byte json, ByteArrayOutputStream symbols) {
		return switch (this.part) {
			case START, FIRST_TAG, NEXT_TAG -> switch (json) {
				case '"' -> at(Part.KEY, OPENING).pay(symbols);
				case '}' -> at(this.part, "/").pay(symbols);
				default -> this;
			};
			case KEY -> at(Part.BEFORE_VALUE, ">\n").pay(symbols);
			case BEFORE_VALUE -> switch (json) {
				case ':' -> this;
				case '"' -> at(Part.STRING, "");
				default -> at(Part.JSON, "").spell(json, symbols);
			};
			case STRING -> {
				symbols.writeBytes(bytes(CLOSING));
				yield at(Part.NEXT_TAG, NEXT_TAG);
			}
			case JSON -> {
				if (this.value.isAtRoot() && (json == ',' || json == '}')) {
					yield at(Part.NEXT_TAG, CLOSING + NEXT_TAG).pay(symbols).spell(json, symbols);
				}
				symbols.write(json);
				yield afterJson(Bytes.of(json), "");
			}
		};
	}

	@Override
	public byte[] toJson(byte[] symbols) {
		String[] parts = new String(symbols, StandardCharsets.ISO_8859_1).split("\n?</parameter", 2);
		boolean beforeValue = this.part == Part.BEFORE_VALUE;
		PythonWord word = beforeValue ? PythonWord.at(symbols, 0) : null;
		String text = (word != null && parts[0].substring(1).equals(word.rest())) ? word.json() : parts[0];
		boolean opensString = beforeValue && !JSON_START.matcher(text).lookingAt();
		boolean inString = opensString || this.part == Part.STRING;
		ByteArrayOutputStream json = new ByteArrayOutputStream();
		json.writeBytes(opensString ? QUOTE : Bytes.NONE);
		for (byte symbol : bytes(text)) {
			json.writeBytes(inString ? RawStrings.escape(symbol) : Bytes.of(symbol));
		}
		if (parts.length > 1) {
			json.writeBytes(bytes(inString ? "\"}" : "}"));
		}
		return json.toByteArray();
	}

	private static byte[] bytes(String symbols) {
		return symbols.getBytes(StandardCharsets.ISO_8859_1);
	}

	enum Part {

		/** Before the opening brace, which the layout supplies. */
		START,

		/** After the bracket that opens a parameter's tag or closes the function. */
		FIRST_TAG, NEXT_TAG,

		KEY, BEFORE_VALUE, STRING, JSON

	}

}
