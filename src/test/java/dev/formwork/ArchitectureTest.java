package dev.formwork;

import java.util.Arrays;
import java.util.Set;
import java.util.TreeSet;

import com.tngtech.archunit.core.domain.JavaClasses;
import dev.formwork.compatibility.Lists;
import dev.formwork.compatibility.PublicTypes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

class ArchitectureTest {

	private static final JavaClasses CLASSES = PublicTypes.mainClasses();

	@ParameterizedTest
	@CsvSource(textBlock = """
			support,    ''
			automaton,  ''
			launcher,   ''
			settings,   ''
			security,   settings
			text,       ''
			template,   ''
			tensor,     ''
			schema,     automaton
			grammar,    automaton schema text
			model,      tensor template text
			constraint, automaton grammar schema text
			generation, settings constraint grammar schema model text
			openai,     security generation constraint grammar schema model text
			admin,      security generation constraint grammar schema model text
			""")
	void dependenciesPointDownwards(String name, String allowed) {
		noClasses().that()
			.resideInAnyPackage(packages(name))
			.should()
			.dependOnClassesThat(resideInAPackage("dev.formwork..")
				.and(not(resideInAnyPackage(packages(name + " support " + allowed)))))
			.allowEmptyShould(true)
			.check(CLASSES);
	}

	@Test
	void theCoreIsFreeOfSpring() {
		noClasses().that()
			.resideInAnyPackage(packages("automaton schema grammar text template tensor"))
			.should()
			.dependOnClassesThat()
			.resideInAPackage("org.springframework..")
			.check(CLASSES);
	}

	@Test
	void jsonGoesThroughJackson3Alone() {
		noClasses().should()
			.dependOnClassesThat()
			.resideInAnyPackage("com.fasterxml.jackson.databind..", "com.fasterxml.jackson.core..")
			.check(CLASSES);
	}

	@Test
	void aNewPublicTypeIsInternalOrListedAsNewApi() {
		Set<String> added = new TreeSet<>(PublicTypes.of(CLASSES));
		Lists.released().forEach(added::remove);
		assertThat(added).as("public types that are neither released nor @Internal, against compatibility/new-api.txt")
			.containsExactlyInAnyOrderElementsOf(Lists.newApi());
	}

	private static String[] packages(String names) {
		return Arrays.stream(names.trim().split(" "))
			.map((name) -> "dev.formwork." + name + "..")
			.toArray(String[]::new);
	}

}
