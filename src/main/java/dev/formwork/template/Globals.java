package dev.formwork.template;

import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The functions that every chat template may call. */
final class Globals {

	/** The limit of Jinja's own sandbox. */
	private static final int MAX_RANGE = 100_000;

	private Globals() {
	}

	static Frame frame(LocalDateTime now) {
		Map<String, Value.Function> functions = Map.of("range", Globals::range, "dict", Globals::dictionary,
				"namespace", (arguments) -> new Value.Namespace(dictionary(arguments)), "raise_exception",
				Globals::raise, "strftime_now", (arguments) -> FormatStrings.date(arguments.text(0, "format"), now));
		Frame frame = new Frame(null);
		functions.forEach(frame::set);
		return frame;
	}

	private static Object raise(CallArguments arguments) {
		throw TemplateException.raised(Printer.print(arguments.required(0, "message")).toString());
	}

	private static Object range(CallArguments arguments) {
		boolean hasStart = arguments.positional().size() > 1;
		long stop = Values.integer(arguments.required(hasStart ? 1 : 0, "stop"));
		long step = arguments.integer(2, "step", 1);
		if (step == 0) {
			throw new TemplateException("A range's step is zero");
		}
		List<Object> numbers = new ArrayList<>();
		for (long i = hasStart ? arguments.integer(0, "start", 0) : 0; (step > 0) ? i < stop : i > stop; i += step) {
			if (numbers.size() == MAX_RANGE) {
				throw new TemplateException("A range has more than " + MAX_RANGE + " numbers");
			}
			numbers.add(i);
			if ((i + step < i) != (step < 0)) {
				// The next number is past 64 bits, and so past the end.
				break;
			}
		}
		return Value.Items.of(numbers);
	}

	private static Map<Object, Object> dictionary(CallArguments arguments) {
		RenderBudget.spendOnItems(2L + arguments.named().size());
		Map<Object, Object> map = new LinkedHashMap<>();
		for (Object source : arguments.positional()) {
			for (Object pair : (source instanceof Map) ? Values.entries(source) : Values.iterate(source)) {
				RenderBudget.spendOnItems(1);
				map.put(Values.key(Members.item(pair, 0L)), Members.item(pair, 1L));
			}
		}
		arguments.named().forEach((name, value) -> map.put(Text.plain(name), value));
		return map;
	}

}
