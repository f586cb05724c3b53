package dev.formwork.settings;

import java.lang.reflect.RecordComponent;
import java.time.Duration;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import org.jspecify.annotations.Nullable;

import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.DataObjectPropertyName;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;
import org.springframework.util.unit.DataSize;

/** One property that a record of properties declares. */
record Setting(String name, ResolvableType type) {

	/** A hundred years, which still fits a long in nanoseconds. */
	private static final Duration LONGEST_TIME = Duration.ofDays(36_500);

	static Stream<Setting> declaredBy(String prefix, Class<?> properties) {
		return Arrays.stream(properties.getRecordComponents()).flatMap((component) -> of(prefix, component));
	}

	private static Stream<Setting> of(String prefix, RecordComponent component) {
		String name = prefix + "." + DataObjectPropertyName.toDashedForm(component.getName());
		return component.getType().isRecord() ? declaredBy(name, component.getType())
				: Stream.of(new Setting(name, ResolvableType.forType(component.getGenericType())));
	}

	/** Empty if the value is valid, else the form that it must have. */
	Optional<String> unmetForm(Binder binder) {
		try {
			if (isSensible(binder.bind(this.name, Bindable.of(this.type)).orElse(null))) {
				return Optional.empty();
			}
		}
		catch (BindException _) {
			// Its message speaks of Java types.
		}
		return Optional.of("must be " + form());
	}

	private static boolean isSensible(@Nullable Object value) {
		return switch (value) {
			case DataSize size -> !size.isNegative();
			case Duration time -> !time.isNegative() && time.compareTo(LONGEST_TIME) <= 0;
			case Double number -> Double.isFinite(number);
			case null, default -> true;
		};
	}

	private String form() {
		Class<?> type = ClassUtils.resolvePrimitiveIfNecessary(this.type.toClass());
		if (type.isEnum()) {
			return Arrays.stream(type.getEnumConstants())
				.map((constant) -> constant.toString().toLowerCase(Locale.ROOT))
				.collect(Collectors.joining(", ", "one of: ", ""));
		}
		return switch (type.getSimpleName()) {
			case "DataSize" -> "a whole number of B, KB, MB or GB, such as 512MB";
			case "Duration" -> "a time such as 500ms, 20s or 10m";
			case "Integer", "Long" -> "a whole number";
			case "Double" -> "a number, with a point before any fraction";
			case "Boolean" -> "true or false";
			case "List" -> "a list, with commas or numbered from 0";
			case "Map" -> "a map, with an entry for each name";
			case "Path" -> "a path";
			default -> "text";
		};
	}

}
