package dev.formwork.deployment;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import dev.formwork.testing.Request;
import org.junit.jupiter.api.Test;

import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.PropertySourcesPlaceholdersResolver;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.convert.DurationStyle;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.context.annotation.ClassPathScanningCandidateComponentProvider;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.PropertySource;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;
import org.springframework.core.type.filter.AnnotationTypeFilter;
import org.springframework.util.ClassUtils;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * The files under {@code config/} and {@code docker/} agree with the code and each other.
 */
class ShippedSettingsTest {

	private static final String EXAMPLE = "config/example.yaml";

	private static final String PROFILE = "config/application-production.yaml";

	private static final String COMPOSE = "docker/compose.yaml";

	private static final String PODS = "docker/kubernetes/replicas.yaml";

	private static final String AGENT = "config/dev.formwork.plist";

	private static final String NGINX = "docker/nginx.conf";

	/** A property in a comment, an argument or a file's name, or as a variable. */
	private static final String MENTION = "\\b((?:FORMWORK|SPRING|SERVER)_[A-Z_]+"
			+ "|(?<!dev\\.)(?:formwork|spring|logging)\\.(?!jar|log)[a-z.-]*[a-z])";

	@Test
	void everyPropertyThatTheyNameExists() throws IOException {
		List<String> named = new ArrayList<>();
		// A comment has one space after its sign, and a setting that is commented out has
		// not.
		String uncommented = read(EXAMPLE).replaceAll("(?m)^( *)#(?=\\w|  )", "$1");
		named.addAll(List.of(yaml(uncommented).getPropertyNames()));
		named.addAll(List.of(yaml(read(PROFILE)).getPropertyNames()));
		for (String file : List.of(EXAMPLE, PROFILE, COMPOSE, PODS, AGENT, NGINX, "docker/Dockerfile",
				"docker/prometheus.yaml", "docker/make-secrets", "docker/is-ready")) {
			named.addAll(find(MENTION, file));
		}
		List<String> known = knownProperties().stream().map(ShippedSettingsTest::plain).toList();
		assertThat(named).contains("formwork.security.admin-password", "formwork.replica", "FORMWORK_REPLICA")
			.filteredOn((name) -> !known.contains(plain(name)) && !name.startsWith("formwork.aliases."))
			.isEmpty();
	}

	@Test
	void theExampleHoldsTheDefaults() throws IOException {
		Binder example = binder(read(EXAMPLE));
		Binder defaults = binder(read("src/main/resources/application.yaml"));
		assertThat(propertyClasses()).isNotEmpty()
			.allSatisfy((type) -> assertThat((Object) example.bindOrCreate(prefix(type), type))
				.isEqualTo(defaults.bindOrCreate(prefix(type), type)));
	}

	@Test
	void whateverStopsAReplicaWaitsForItsDrain() throws IOException {
		Binder profile = binder(read(PROFILE));
		Duration request = profile.bind("formwork.limits.request-time", Duration.class).get();
		Duration drain = profile.bind("formwork.shutdown.drain-time", Duration.class).get();
		Duration closing = binder(read(EXAMPLE)).bind("formwork.shutdown.close-time", Duration.class).get();
		assertThat(drain).isGreaterThanOrEqualTo(request);
		assertThat(time("proxy_read_timeout (\\w+)", NGINX)).isGreaterThan(request.plus(closing));
		assertThat(time("stop_grace_period: (\\w+)", COMPOSE)).isGreaterThan(drain.plus(closing));
		assertThat(time("terminationGracePeriodSeconds: (\\d+)", PODS))
			.isGreaterThan(time("sleep:\\s+seconds: (\\d+)", PODS).plus(drain).plus(closing));
		assertThat(time("ExitTimeOut</key>\\s*<integer>(\\d+)", AGENT))
			.isGreaterThan(time("drain-time=(\\w+)", AGENT).plus(closing));
	}

	private static List<String> knownProperties() throws IOException {
		List<String> names = new ArrayList<>();
		for (Resource metadata : new PathMatchingResourcePatternResolver()
			.getResources("classpath*:META-INF/spring-configuration-metadata.json")) {
			Request.json(metadata.getContentAsString(StandardCharsets.UTF_8))
				.path("properties")
				.valueStream()
				.filter((property) -> !property.has("deprecation"))
				.forEach((property) -> names.add(property.get("name").asString()));
		}
		propertyClasses().forEach((type) -> components(prefix(type), type).forEach(names::add));
		return names;
	}

	private static Stream<String> components(String name, Class<?> type) {
		return !type.isRecord() ? Stream.of(name) : Stream.of(type.getRecordComponents())
			.flatMap((part) -> components(name + "." + part.getName(), part.getType()));
	}

	private static List<Class<?>> propertyClasses() {
		var scanner = new ClassPathScanningCandidateComponentProvider(false);
		scanner.addIncludeFilter(new AnnotationTypeFilter(ConfigurationProperties.class));
		return scanner.findCandidateComponents("dev.formwork")
			.stream()
			.<Class<?>>map((found) -> ClassUtils.resolveClassName(found.getBeanClassName(), null))
			.toList();
	}

	private static String prefix(Class<?> type) {
		return type.getAnnotation(ConfigurationProperties.class).value();
	}

	/** Without what differs between a property, its variable and its item in a list. */
	private static String plain(String name) {
		return name.toLowerCase(Locale.ROOT).replaceAll("[^a-z]", "");
	}

	private static Binder binder(String text) throws IOException {
		List<PropertySource<?>> sources = List.of(yaml(text));
		return new Binder(ConfigurationPropertySources.from(sources), new PropertySourcesPlaceholdersResolver(sources));
	}

	private static MapPropertySource yaml(String text) throws IOException {
		Resource resource = new ByteArrayResource(text.getBytes(StandardCharsets.UTF_8));
		return (MapPropertySource) new YamlPropertySourceLoader().load("shipped", resource).getFirst();
	}

	private static Duration time(String pattern, String file) throws IOException {
		return DurationStyle.detectAndParse(find(pattern, file).getFirst().replaceAll("\\d$", "$0s"));
	}

	private static List<String> find(String pattern, String file) throws IOException {
		return Pattern.compile(pattern).matcher(read(file)).results().map((match) -> match.group(1)).toList();
	}

	private static String read(String file) throws IOException {
		return Files.readString(Path.of(file));
	}

}
