package dev.formwork.template;

import java.util.List;
import java.util.OptionalDouble;
import java.util.regex.Pattern;

/** Jinja's filters of single values; {@link SequenceFilters} has the others. */
final class Filters {

	private static final Pattern DECIMAL = Pattern.compile("[-+]?(\\d++\\.?\\d*+|\\.\\d++)([eE][-+]?\\d++)?");

	private static final Pattern WHOLE = Pattern.compile("-?\\d+");

	private static final List<String> ENTITIES = List.of("&", "&amp;", "<", "&lt;", ">", "&gt;", "'", "&#39;", "\"",
			"&#34;");

	private Filters() {
	}

	static Object apply(String name, Object value, CallArguments arguments) {
		return switch (name) {
			case "default", "d" ->
				(value instanceof Value.Undefined || (arguments.flag(1, "boolean") && !Values.isTrue(value)))
						? arguments.get(0, "default_value", Text.EMPTY) : value;
			case "tojson" -> JsonWriter.write(value, arguments);
			case "string", "safe" -> Printer.print(value);
			case "escape", "e" -> escape(Printer.print(value));
			case "trim" -> callOnText("strip", value, arguments);
			case "upper", "lower", "capitalize" -> callOnText(name, value, arguments);
			case "title" ->
				Strings.capitalizeAfter(Printer.print(value), (c) -> Text.isSpace(c) || "-({[<".indexOf(c) >= 0);
			case "replace" -> Strings.replace(Printer.print(value), Printer.print(arguments.required(0, "old")),
					Printer.print(arguments.required(1, "new")), arguments.integer(2, "count", -1));
			case "indent" -> indent(Values.text(value), indentation(arguments.get(0, "width", 4L)),
					arguments.flag(1, "first"), arguments.flag(2, "blank"));
			case "format" -> FormatStrings.percent(Printer.print(value), arguments.positional());
			case "int" -> toInteger(value, arguments.get(0, "default", 0L));
			case "float" -> {
				OptionalDouble real = toReal(value);
				yield real.isPresent() ? (Object) real.getAsDouble() : arguments.get(0, "default", 0.0);
			}
			case "abs" -> (Values.compare(value, 0L) < 0) ? Operators.apply("-", 0L, value) : value;
			case "round" -> round(value, arguments);
			default -> SequenceFilters.apply(name, value, arguments);
		};
	}

	/** An indent is given as a string or as a number of spaces. */
	static Text indentation(Object width) {
		return Values.text((width instanceof Text) ? width : Operators.repeat(Text.plain(" "), Values.integer(width)));
	}

	static Object toInteger(Object value, Object otherwise) {
		if (Values.isWhole(value)) {
			return Values.integer(value);
		}
		if (value instanceof Text text && text.length() <= 18 && WHOLE.matcher(text.toString()).matches()) {
			return Long.valueOf(text.toString());
		}
		OptionalDouble real = toReal(value);
		return real.isPresent() ? (Object) (long) real.getAsDouble() : otherwise;
	}

	private static OptionalDouble toReal(Object value) {
		if (value instanceof Value.Undefined undefined) {
			throw undefined.error();
		}
		if (value instanceof Text text) {
			RenderBudget.spendOnItems(text.length());
			String digits = text.toString().strip();
			return DECIMAL.matcher(digits).matches() ? OptionalDouble.of(Double.parseDouble(digits))
					: OptionalDouble.empty();
		}
		return Values.isNumber(value) ? OptionalDouble.of(Values.real(value)) : OptionalDouble.empty();
	}

	private static Object round(Object value, CallArguments arguments) {
		double scale = Math.pow(10, (double) arguments.integer(0, "precision", 0));
		double scaled = Values.real(value) * scale;
		return switch (Printer.print(arguments.optional(1, "method")).toString()) {
			case "ceil" -> Math.ceil(scaled) / scale;
			case "floor" -> Math.floor(scaled) / scale;
			default -> Values.isWhole(value) ? value : (Object) (Math.rint(scaled) / scale);
		};
	}

	private static Object callOnText(String method, Object value, CallArguments arguments) {
		return ((Value.Function) Members.attribute(Printer.print(value), method)).call(arguments);
	}

	private static Text escape(Text text) {
		Text escaped = text;
		for (int i = 0; i < ENTITIES.size(); i += 2) {
			escaped = Strings.replace(escaped, Text.plain(ENTITIES.get(i)), Text.plain(ENTITIES.get(i + 1)), -1);
		}
		return escaped;
	}

	private static Text indent(Text text, Text indentation, boolean first, boolean blank) {
		List<Text> lines = Strings.lines(new Text.Builder().append(text).append("\n").build());
		Text.Builder result = new Text.Builder().append(first ? indentation : Text.EMPTY).append(lines.getFirst());
		for (Text line : lines.subList(1, lines.size())) {
			result.append("\n").append((blank || line.length() > 0) ? indentation : Text.EMPTY).append(line);
		}
		return result.build();
	}

}
