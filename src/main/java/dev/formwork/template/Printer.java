package dev.formwork.template;

import java.math.BigDecimal;
import java.util.HexFormat;
import java.util.Map;

import dev.formwork.template.Value.Items;

/** Writes values as Python's {@code str} and {@code repr} do. */
final class Printer {

	private Printer() {
	}

	static Text print(Object value) {
		return switch (value) {
			case Text text -> text;
			case Value.Undefined _ -> Text.EMPTY;
			default -> represent(value);
		};
	}

	static Text represent(Object value) {
		return represent(value, new Text.Builder()).build();
	}

	private static Text.Builder represent(Object value, Text.Builder out) {
		RenderBudget.enter();
		switch (value) {
			case Text text -> quote(text.toString(), out);
			case Boolean flag -> out.append(flag ? "True" : "False");
			case Double real -> out.append(real(real));
			case Number whole -> out.append(whole.toString());
			case Value.None _ -> out.append("None");
			case Value.Undefined _ -> out.append("Undefined");
			case Items items -> {
				boolean tuple = items.kind() == Items.Kind.TUPLE;
				out.append(tuple ? "(" : "[");
				String separator = "";
				for (Object item : items.list()) {
					represent(item, out.append(separator));
					separator = ", ";
				}
				out.append(tuple ? ((items.list().size() == 1) ? ",)" : ")") : "]");
			}
			case Map<?, ?> map -> {
				out.append("{");
				String separator = "";
				for (Map.Entry<?, ?> entry : map.entrySet()) {
					represent(entry.getValue(), represent(entry.getKey(), out.append(separator)).append(": "));
					separator = ", ";
				}
				out.append("}");
			}
			default -> out.append("<" + Values.typeName(value) + ">");
		}
		RenderBudget.leave();
		return out;
	}

	/** The shortest digits that read back, with an exponent outside 1e-4 to 1e16. */
	static String real(double value) {
		if (!Double.isFinite(value)) {
			return Double.isNaN(value) ? "nan" : ((value > 0) ? "inf" : "-inf");
		}
		if (value == 0) {
			return Double.toString(value);
		}
		RenderBudget.spendOnItems(4);
		BigDecimal decimal = BigDecimal.valueOf(value).stripTrailingZeros();
		int exponent = decimal.precision() - decimal.scale() - 1;
		if (exponent < -4 || exponent >= 16) {
			return decimal.movePointLeft(exponent).stripTrailingZeros().toPlainString() + ((exponent < 0) ? "e-" : "e+")
					+ ((Math.abs(exponent) < 10) ? "0" : "") + Math.abs(exponent);
		}
		return decimal.toPlainString() + ((decimal.scale() > 0) ? "" : ".0");
	}

	private static void quote(String string, Text.Builder out) {
		char quote = (string.indexOf('\'') >= 0 && string.indexOf('"') < 0) ? '"' : '\'';
		out.append(String.valueOf(quote));
		string.codePoints().forEach((c) -> out.append(escape(c, quote)));
		out.append(String.valueOf(quote));
	}

	private static String escape(int c, char quote) {
		int named = "\n\r\t\\".indexOf(c);
		if (named >= 0 || c == quote) {
			return "\\" + ((named >= 0) ? "nrt\\".charAt(named) : quote);
		}
		return switch (Character.getType(c)) {
			case Character.CONTROL, Character.FORMAT, Character.SURROGATE, Character.PRIVATE_USE, Character.UNASSIGNED,
					Character.LINE_SEPARATOR, Character.PARAGRAPH_SEPARATOR, Character.SPACE_SEPARATOR ->
				(c == ' ') ? " " : numericEscape(c);
			default -> Character.toString(c);
		};
	}

	private static String numericEscape(int c) {
		String digits = HexFormat.of().toHexDigits(c);
		return (c <= 0xFF) ? "\\x" + digits.substring(6)
				: ((c <= 0xFFFF) ? "\\u" + digits.substring(4) : "\\U" + digits);
	}

}
