package dev.formwork.settings;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

import jakarta.validation.Validation;
import jakarta.validation.Validator;
import jakarta.validation.ValidatorFactory;

import org.springframework.boot.context.event.ApplicationEnvironmentPreparedEvent;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.DataObjectPropertyName;
import org.springframework.context.ApplicationListener;
import org.springframework.context.annotation.ClassPathScanningCandidateComponentProvider;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.type.filter.AnnotationTypeFilter;
import org.springframework.util.ClassUtils;

/**
 * Binds all of Formwork's properties before the application context exists, and reports
 * every fault in one message. If the beans bound them first, faults would appear seconds
 * later, one at a time, and inside nested exceptions.
 */
class SettingsCheck implements ApplicationListener<ApplicationEnvironmentPreparedEvent> {

	private static final String SECRETS = "formwork.security.";

	private static final int HIGHEST_PORT = 65_535;

	@Override
	public void onApplicationEvent(ApplicationEnvironmentPreparedEvent event) {
		List<String> problems = problems(event.getEnvironment());
		if (!problems.isEmpty()) {
			throw new BadSettingException(String.join(System.lineSeparator(), problems), null);
		}
	}

	static List<String> problems(ConfigurableEnvironment environment) {
		List<Class<?>> groups = groups();
		List<String> problems = new ArrayList<>(new UnknownNames(settings(groups.stream()), environment).problems());
		try (ValidatorFactory validation = Validation.buildDefaultValidatorFactory()) {
			groups.forEach((group) -> problems.addAll(problems(group, environment, validation.getValidator())));
		}
		for (String name : List.of("server.port", "management.server.port")) {
			// -1 is Spring's way to say "do not listen".
			String port = environment.getProperty(name, "").strip();
			if (!port.matches("|-1|\\d{1,5}") || (!port.isEmpty() && Integer.parseInt(port) > HIGHEST_PORT)) {
				problems.add(describe(name, "must be a number from 0 to " + HIGHEST_PORT, environment));
			}
		}
		return problems.stream().distinct().sorted().toList();
	}

	private static List<String> problems(Class<?> group, ConfigurableEnvironment environment, Validator validator) {
		Binder binder = Binder.get(environment);
		List<String> malformed = settings(Stream.of(group)).stream()
			.flatMap((one) -> one.unmetForm(binder).map((form) -> describe(one.name(), form, environment)).stream())
			.toList();
		if (!malformed.isEmpty()) {
			return malformed;
		}
		try {
			return validator.validate(binder.bindOrCreate(prefix(group), group)).stream().map((violation) -> {
				String member = DataObjectPropertyName.toDashedForm(violation.getPropertyPath().toString());
				return describe(prefix(group) + "." + member, violation.getMessage(), environment);
			}).toList();
		}
		catch (BindException refusedByConstructor) {
			return List.of(NestedExceptionUtils.getMostSpecificCause(refusedByConstructor).getMessage() + ".");
		}
	}

	private static String describe(String name, String requirement, ConfigurableEnvironment environment) {
		String value = name.startsWith(SECRETS) ? null : environment.getProperty(name);
		return name + " " + requirement + ((value != null) ? ", but it is '" + value + "'." : ".");
	}

	private static List<Setting> settings(Stream<Class<?>> groups) {
		return groups.flatMap((group) -> Setting.declaredBy(prefix(group), group)).toList();
	}

	private static String prefix(Class<?> group) {
		return Objects.requireNonNull(group.getAnnotation(ConfigurationProperties.class)).value();
	}

	private static List<Class<?>> groups() {
		ClassPathScanningCandidateComponentProvider scanner = new ClassPathScanningCandidateComponentProvider(false);
		scanner.addIncludeFilter(new AnnotationTypeFilter(ConfigurationProperties.class));
		return scanner.findCandidateComponents("dev.formwork")
			.stream()
			.<Class<?>>map((found) -> ClassUtils.resolveClassName(Objects.requireNonNull(found.getBeanClassName()),
					SettingsCheck.class.getClassLoader()))
			.toList();
	}

}
