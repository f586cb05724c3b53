package dev.formwork.template;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;

import dev.formwork.template.Value.Items;
import org.jspecify.annotations.Nullable;

/**
 * The {@code tojson} filter of {@code transformers}, which is Python's {@code json.dumps}
 * down to its spaces and the spelling of its numbers.
 */
final class JsonWriter {

	private final Text.Builder out = new Text.Builder();

	private final boolean ascii;

	private final @Nullable Text indent;

	private final Text itemSeparator;

	private final Text keySeparator;

	private final boolean sortKeys;

	private JsonWriter(CallArguments arguments) {
		this.ascii = arguments.flag(0, "ensure_ascii");
		Object indent = arguments.optional(1, "indent");
		this.indent = (indent instanceof Value.None) ? null : Filters.indentation(indent);
		Object separators = arguments.optional(2, "separators");
		boolean usual = separators instanceof Value.None;
		this.itemSeparator = usual ? Text.plain((this.indent != null) ? "," : ", ")
				: Values.text(Members.item(separators, 0L));
		this.keySeparator = usual ? Text.plain(": ") : Values.text(Members.item(separators, 1L));
		this.sortKeys = arguments.flag(3, "sort_keys");
	}

	static Text write(Object value, CallArguments arguments) {
		JsonWriter writer = new JsonWriter(arguments);
		writer.write(value, 0);
		return writer.out.build();
	}

	private void write(Object value, int depth) {
		RenderBudget.enter();
		switch (value) {
			case Text text -> writeString(text);
			case Items items -> writeContainer(items.list(), false, depth);
			case Map<?, ?> map -> {
				List<Items> entries = new ArrayList<>(Values.entries(map));
				if (this.sortKeys) {
					entries.sort(Comparator.comparing((entry) -> entry.list().getFirst(), Values::compare));
				}
				writeContainer(entries, true, depth);
			}
			default -> this.out.append(scalar(value));
		}
		RenderBudget.leave();
	}

	private void writeContainer(List<?> members, boolean keyed, int depth) {
		this.out.append(keyed ? "{" : "[");
		for (int i = 0; i < members.size(); i++) {
			this.out.append((i > 0) ? this.itemSeparator : Text.EMPTY);
			startLine(depth + 1);
			Object member = members.get(i);
			if (keyed) {
				Object key = Members.item(member, 0L);
				writeString((key instanceof Text text) ? text : Text.plain(scalar(key)));
				this.out.append(this.keySeparator);
			}
			write(keyed ? Members.item(member, 1L) : member, depth + 1);
		}
		if (!members.isEmpty()) {
			startLine(depth);
		}
		this.out.append(keyed ? "}" : "]");
	}

	private void startLine(int depth) {
		if (this.indent != null) {
			this.out.append("\n").append(Values.text(Operators.repeat(this.indent, depth)));
		}
	}

	private static String scalar(Object value) {
		return switch (value) {
			case Value.None _ -> "null";
			case Double real -> Double.isFinite(real) ? Printer.real(real) : real.toString();
			case Boolean _, Number _ -> value.toString();
			default -> throw Values.mismatch("a JSON value", value);
		};
	}

	private void writeString(Text text) {
		this.out.append("\"");
		int start = 0;
		for (int i = 0; i < text.length(); i++) {
			char c = text.toString().charAt(i);
			if (c < ' ' || c == '"' || c == '\\' || (this.ascii && c > '~')) {
				int named = "\"\\\n\r\t\b\f".indexOf(c);
				this.out.append(text.substring(start, i))
					.append((named >= 0) ? "\\" + "\"\\nrtbf".charAt(named) : "\\u" + HexFormat.of().toHexDigits(c));
				start = i + 1;
			}
		}
		this.out.append(text.substring(start, text.length())).append("\"");
	}

}
