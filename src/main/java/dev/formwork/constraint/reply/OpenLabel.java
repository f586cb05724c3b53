package dev.formwork.constraint.reply;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;

import dev.formwork.constraint.Channel;
import dev.formwork.constraint.Place;
import dev.formwork.constraint.symbols.JsonCursor.Position;
import dev.formwork.constraint.symbols.Output;
import dev.formwork.support.Bytes;
import dev.formwork.support.Internal;
import org.jspecify.annotations.Nullable;

/**
 * A string value that is being written, seen as a choice between the labels that the
 * schema lists for it. It never changes.
 */
@Internal
public final class OpenLabel {

	private final Document document;

	private OpenLabel(Document document) {
		this.document = document;
	}

	/** Null unless a string is open here, or may begin here with no opening quote. */
	public static @Nullable OpenLabel at(Place place) {
		if (!(place.snapshot().phase() instanceof Document document)) {
			return null;
		}
		Position position = document.cursor().position();
		boolean unquoted = position == Position.BEFORE_VALUE
				&& document.notation().spell(Bytes.of('"')).symbols().length == 0;
		return (position == Position.IN_STRING || unquoted) ? new OpenLabel(document) : null;
	}

	public String pointer() {
		return this.document.matcher().pointer();
	}

	public boolean isArgument() {
		return this.document.channel() == Channel.ARGUMENTS;
	}

	/**
	 * The strings that the schema lists, each as JSON. Empty if it lists more than
	 * {@code most} values, or if the value may yet be something other than a string.
	 */
	public List<String> listed(int most) {
		List<String> values = this.document.matcher().listedValues(most);
		List<String> strings = values.stream().filter((json) -> json.startsWith("\"")).toList();
		boolean isString = this.document.cursor().position() == Position.IN_STRING || strings.size() == values.size();
		return isString ? strings : List.of();
	}

	/** The symbols that finish the value as this label, or null if none can. */
	public byte @Nullable [] rest(String label) {
		byte[] json = label.getBytes(StandardCharsets.UTF_8);
		byte[] written = this.document.cursor().text();
		if (!Bytes.startsWith(json, written) || this.document.cursor().isEscaped()) {
			return null;
		}
		byte[] rest = this.document.notation().spell(Arrays.copyOfRange(json, written.length, json.length)).symbols();
		return (this.document.copy().read(rest, Output.NOWHERE) != null) ? rest : null;
	}

	/**
	 * Tokenizes some {@link #rest} as the model would have.
	 * @return no tokens if the symbols begin inside a character
	 */
	public int[] encode(byte[] rest, int previous) {
		return Bytes.isContinuation(rest[0]) ? new int[0]
				: ForcedTokens.encode(rest, previous, this.document.lexicon());
	}

}
