package dev.formwork.template;

import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Python's three kinds of format string, without widths or precisions. */
final class FormatStrings {

	private static final Pattern BRACES = Pattern.compile("\\{\\{|}}|\\{[^{}]*+}");

	private static final Pattern PERCENT = Pattern.compile("%-?.");

	private static final Map<String, String> DATE_FIELDS = Map.ofEntries(Map.entry("%Y", "yyyy"), Map.entry("%y", "yy"),
			Map.entry("%m", "MM"), Map.entry("%-m", "M"), Map.entry("%d", "dd"), Map.entry("%-d", "d"),
			Map.entry("%e", "ppd"), Map.entry("%j", "DDD"), Map.entry("%B", "MMMM"), Map.entry("%b", "MMM"),
			Map.entry("%A", "EEEE"), Map.entry("%a", "EEE"), Map.entry("%H", "HH"), Map.entry("%I", "hh"),
			Map.entry("%M", "mm"), Map.entry("%S", "ss"), Map.entry("%p", "a"), Map.entry("%F", "yyyy-MM-dd"),
			Map.entry("%T", "HH:mm:ss"), Map.entry("%z", ""), Map.entry("%Z", ""), Map.entry("%%", "'%'"));

	private FormatStrings() {
	}

	/** {@code '{} {name}'.format(...)}. */
	static Text braces(Text format, CallArguments arguments) {
		Iterator<Integer> automatic = IntStream.iterate(0, (index) -> index + 1).iterator();
		return fill(format, BRACES, (field) -> {
			if (field.equals("{{") || field.equals("}}")) {
				return format.derive(field.substring(1));
			}
			RenderBudget.spendOnItems(field.length());
			String name = field.substring(1, field.length() - 1);
			int index = name.isEmpty() ? automatic.next()
					: (name.matches("\\d{1,9}") ? Integer.parseInt(name) : Integer.MAX_VALUE);
			return Printer.print(arguments.required(index, name));
		});
	}

	/** {@code '%s' % value}. */
	static Text percent(Text format, List<Object> values) {
		Iterator<Object> remaining = values.iterator();
		return fill(format, PERCENT, (field) -> {
			if (field.equals("%%")) {
				return format.derive("%");
			}
			if (!remaining.hasNext()) {
				throw new TemplateException("A format has more fields than values");
			}
			return switch (field) {
				case "%s" -> Printer.print(remaining.next());
				case "%r" -> Printer.represent(remaining.next());
				case "%d", "%i" -> Printer.print(Filters.toInteger(remaining.next(), Value.NONE));
				default -> throw unsupported(field);
			};
		});
	}

	/** {@code strftime}, in the C locale. */
	static Text date(Text format, LocalDateTime time) {
		return fill(format, PERCENT, (field) -> {
			String pattern = DATE_FIELDS.get(field);
			if (pattern == null) {
				throw unsupported(field);
			}
			RenderBudget.spendOnItems(10);
			return Text.plain(DateTimeFormatter.ofPattern(pattern, Locale.US).format(time));
		});
	}

	private static Text fill(Text format, Pattern fields, Function<String, Text> values) {
		Text.Builder result = new Text.Builder();
		Matcher field = fields.matcher(format.toString());
		int start = 0;
		for (; field.find(); start = field.end()) {
			result.append(format.substring(start, field.start())).append(values.apply(field.group()));
		}
		return result.append(format.substring(start, format.length())).build();
	}

	private static TemplateException unsupported(String field) {
		return new TemplateException("The format '" + field + "' is not supported");
	}

}
