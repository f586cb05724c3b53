package dev.formwork.generation;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

import dev.formwork.model.ModelSource;
import dev.formwork.settings.BadSettingException;
import org.jspecify.annotations.Nullable;

import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.stereotype.Component;

/**
 * Decides which model a name stands for. An id wins over an alias, and an alias over a
 * loose spelling: an id without its owner, or in other letter case.
 */
@Component
final class ModelNames {

	private static final String ANY = "*";

	private static final String PREFIX = "formwork.aliases.";

	private final Map<String, String> aliases = new TreeMap<>();

	private final List<String> formerDefaults;

	ModelNames(AliasProperties properties, ConfigurableEnvironment environment, ModelSource source) {
		this.formerDefaults = source.formerDefaults();
		Map<String, String> written = new TreeMap<>(properties.aliases());
		// Spring drops such characters as * and : from a key that is not in brackets.
		environment.getPropertySources()
			.stream()
			.flatMap((one) -> (one instanceof EnumerablePropertySource<?> listed) ? Stream.of(listed.getPropertyNames())
					: Stream.empty())
			.filter((property) -> property.startsWith(PREFIX) && !property.contains("["))
			.forEach((property) -> {
				String name = property.substring(PREFIX.length());
				written.remove(name.replaceAll("[^\\w.-]", ""));
				written.put(name, environment.getRequiredProperty(property));
			});
		Map<String, String> resolved = new TreeMap<>();
		written.forEach((name, model) -> resolved.put(name,
				find(model.strip(), source.ids()).orElseThrow(() -> new BadSettingException(
						"formwork.aliases maps '%s' to the model '%s', which is not served.".formatted(name, model),
						"Use one of: " + String.join(", ", source.ids()) + "."))));
		this.aliases.putAll(resolved);
	}

	/**
	 * @param ids the served models, the default first
	 */
	Optional<String> find(@Nullable String name, List<String> ids) {
		if (name == null || name.isEmpty()) {
			return Optional.of(ids.getFirst());
		}
		if (ids.contains(name) || this.aliases.containsKey(name)) {
			return Optional.of(ids.contains(name) ? name : Objects.requireNonNull(this.aliases.get(name)));
		}
		if (name.equals(ServedModels.DEFAULT) || this.formerDefaults.contains(name)) {
			return Optional.of(ids.getFirst());
		}
		List<String> alike = ids.stream()
			.filter((id) -> id.equalsIgnoreCase(name) || id.substring(id.lastIndexOf('/') + 1).equalsIgnoreCase(name))
			.toList();
		return (alike.size() == 1) ? Optional.of(alike.getFirst()) : Optional.empty();
	}

	/** The model that answers to every unknown name, if one does. */
	Optional<String> forAnyName() {
		return Optional.ofNullable(this.aliases.get(ANY));
	}

	List<String> aliases() {
		return this.aliases.keySet().stream().filter((name) -> !name.equals(ANY)).toList();
	}

}
