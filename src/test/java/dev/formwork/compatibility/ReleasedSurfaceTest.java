package dev.formwork.compatibility;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

import dev.formwork.testing.ScriptedModels;
import dev.formwork.testing.TestServer;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.context.ConfigurableApplicationContext;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Holds what the release showed its clients and operators. Additions pass, and removals
 * fail. docs/compatibility.md says how the list is recorded.
 */
class ReleasedSurfaceTest {

	private static final Set<String> PRESENT = new TreeSet<>();

	/** A server of its own has no other test's requests in its actuator. */
	@BeforeAll
	static void observe() {
		try (ConfigurableApplicationContext context = TestServer.application(new ScriptedModels())
			.run(TestServer.arguments("management.endpoint.health.show-details=always"))) {
			PRESENT.addAll(Declarations.of(context));
			PRESENT.addAll(Observations.of(TestServer.of(context)));
		}
		PRESENT.addAll(PublicTypes.of(PublicTypes.mainClasses()));
	}

	private static List<String> gone(String kind) {
		List<String> released = Lists.released().stream().filter((line) -> line.startsWith(kind + " ")).toList();
		assertThat(released).as("released lines of the kind " + kind).isNotEmpty();
		return released.stream().filter((line) -> !PRESENT.contains(line)).toList();
	}

	/** A released type that is marked internal counts as gone: japicmp would skip it. */
	@ParameterizedTest
	@ValueSource(strings = { "route", "request", "reply", "error", "header", "property", "metric", "meter", "type" })
	void nothingReleasedIsGone(String kind) {
		assertThat(gone(kind)).isEmpty();
	}

	@Test
	void theDocsNameTheSettingThatBringsBackEachOldDefault() throws IOException {
		String page = Files.readString(Path.of("docs/compatibility.md"));
		assertThat(gone("default"))
			.allSatisfy((line) -> assertThat(page).contains(line.substring("default ".length())));
	}

	@Test
	@EnabledIfSystemProperty(named = "surface", matches = ".+", disabledReason = "records only with -Dsurface=FILE")
	void recordsTheList() throws IOException {
		List<String> lines = new ArrayList<>(
				List.of("# What the release shows, as ReleasedSurfaceTest recorded it from that build.",
						"# docs/compatibility.md explains it. It changes only with a release."));
		// A line with a type says all that the same line without one does.
		PRESENT.stream()
			.filter((line) -> PRESENT.stream().noneMatch((other) -> other.startsWith(line + ": ")))
			.forEach(lines::add);
		assertThat(Files.write(Path.of(System.getProperty("surface")), lines)).isNotEmptyFile();
	}

}
