package dev.formwork.settings;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.StandardEnvironment;

/**
 * Finds misspelt settings. One would otherwise leave its default in force, so that {@code
 * formwork.security.api-key} would give a server without keys.
 * <p>
 * Other software also puts names with our prefix into the environment, as Kubernetes does
 * with {@code FORMWORK_SERVICE_HOST}. So an environment variable or a system property is
 * reported only if its name is close to that of a setting that has no value.
 */
final class UnknownNames {

	private static final String PREFIX = "formwork";

	private static final List<String> SHARED_SOURCES = List.of(
			StandardEnvironment.SYSTEM_ENVIRONMENT_PROPERTY_SOURCE_NAME,
			StandardEnvironment.SYSTEM_PROPERTIES_PROPERTY_SOURCE_NAME);

	private static final int CLOSE_EDITS = 2;

	private static final int EDITS_WORTH_SUGGESTING = 8;

	private final List<String> known;

	/** The settings that are maps, under which any name may stand. */
	private final List<String> maps;

	private final ConfigurableEnvironment environment;

	UnknownNames(List<Setting> settings, ConfigurableEnvironment environment) {
		this.environment = environment;
		this.known = settings.stream().map(Setting::name).toList();
		this.maps = settings.stream().filter((one) -> one.type().toClass() == Map.class).map(Setting::name).toList();
	}

	List<String> problems() {
		List<String> problems = new ArrayList<>();
		for (PropertySource<?> source : this.environment.getPropertySources()) {
			if (source instanceof EnumerablePropertySource<?> names) {
				for (String name : names.getPropertyNames()) {
					problem(name, SHARED_SOURCES.contains(source.getName())).ifPresent(problems::add);
				}
			}
		}
		return problems;
	}

	private Optional<String> problem(String written, boolean shared) {
		String name = written.replaceFirst(shared ? "(\\[\\d+]|_\\d+_?)$" : "\\[\\d+]$", "");
		// A YAML section whose settings are all commented out is a name with no value.
		if (!name.matches("(?i)" + PREFIX + "[._].*")
				|| this.known.stream().anyMatch((one) -> one.startsWith(name + "."))
				|| this.maps.stream().anyMatch((map) -> name.startsWith(map + ".") || name.startsWith(map + "["))) {
			return Optional.empty();
		}
		String closest = this.known.stream().min(Comparator.comparingInt((one) -> edits(one, name))).orElseThrow();
		int edits = edits(closest, name);
		boolean binds = ConfigurationPropertyName.adapt(name, '.').equals(ConfigurationPropertyName.of(closest));
		if (shared ? edits == 0 || edits > CLOSE_EDITS || this.environment.containsProperty(closest) : binds) {
			return Optional.empty();
		}
		return Optional.of(written + " is not a setting."
				+ ((edits <= EDITS_WORTH_SUGGESTING) ? " Did you mean " + closest + "?" : ""));
	}

	/** Levenshtein's distance, blind to case and punctuation. */
	private static int edits(String one, String other) {
		String target = letters(other);
		int[] row = IntStream.rangeClosed(0, target.length()).toArray();
		for (char letter : letters(one).toCharArray()) {
			int diagonal = row[0]++;
			for (int i = 1; i < row.length; i++) {
				int replacing = diagonal + ((letter == target.charAt(i - 1)) ? 0 : 1);
				diagonal = row[i];
				row[i] = Math.min(replacing, Math.min(row[i], row[i - 1]) + 1);
			}
		}
		return row[target.length()];
	}

	private static String letters(String name) {
		return name.toLowerCase(Locale.ROOT).replaceAll("[._-]", "");
	}

}
