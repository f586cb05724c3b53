package dev.formwork;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import dev.formwork.compatibility.Lists;
import dev.formwork.compatibility.PublicTypes;
import dev.formwork.generation.GenerationException;
import dev.formwork.generation.Message;
import dev.formwork.generation.Sampling;
import dev.formwork.generation.SchedulerStatus;
import dev.formwork.generation.TokenLogprob;
import dev.formwork.generation.ToolCall;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.simpleName;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

class ArchitectureTest {

	private static final String ROOT = "dev.formwork.";

	private static final JavaClasses CLASSES = PublicTypes.mainClasses();

	/**
	 * One row for each package and each sub-package, with the packages that it may use. A
	 * name stands for that package alone. Every package may use {@code support}.
	 */
	private static final Map<String, List<String>> MAY_USE = table(
			"""
					support:
					launcher:
					settings:
					security:            settings

					text:
					template:
					tensor:
					tensor.jvm:          tensor
					tensor.mlx:          tensor
					model.hub:
					model:               template text
					model.checkpoint:    model tensor text
					model.architecture:  model model.checkpoint tensor
					model.loading:       model model.architecture model.hub tensor tensor.jvm tensor.mlx text

					automaton:
					schema:              automaton
					schema.repair:       schema automaton
					trie:
					span:                automaton
					grammar:             schema automaton span text trie
					cfg.syntax:          automaton
					cfg:                 cfg.syntax grammar schema automaton text trie

					constraint.conflict:
					constraint:          constraint.reply constraint.conflict constraint.symbols \
					                     cfg cfg.syntax grammar schema schema.repair automaton span text trie
					constraint.symbols:  constraint text trie
					constraint.reply:    constraint constraint.confidence constraint.conflict constraint.symbols \
					                     cfg cfg.syntax grammar text trie
					constraint.confidence: constraint constraint.conflict constraint.symbols schema
					constraint.labels:   constraint constraint.conflict constraint.reply constraint.symbols trie
					constraint.check:    constraint constraint.symbols cfg cfg.syntax grammar schema schema.repair automaton text

					generation:          generation.memory generation.prompt generation.scheduler generation.speculation \
					                     constraint constraint.confidence constraint.conflict constraint.labels constraint.reply \
					                     constraint.symbols grammar schema span model text settings
					generation.memory:
					generation.prompt:   generation constraint cfg.syntax template schema model text
					generation.speculation: constraint constraint.reply constraint.symbols
					generation.scheduler: generation generation.memory generation.speculation constraint constraint.conflict constraint.labels constraint.reply model text

					web:                 generation constraint constraint.check cfg.syntax grammar schema
					store:               security settings
					protocol:            web generation constraint
					anthropic:           protocol web generation constraint
					openai:              protocol web generation constraint constraint.check cfg.syntax model security
					openai.chat:         openai protocol web generation constraint
					openai.completions:  openai protocol web generation constraint
					openai.decisions:    openai web generation generation.prompt
					openai.responses:    openai protocol web store security generation constraint

					tracing:             generation constraint schema model
					admin.schemas:       constraint
					admin:               admin.schemas generation constraint constraint.check constraint.confidence schema.repair \
					                     cfg cfg.syntax grammar schema model text security
					admin.status:        admin generation generation.memory constraint grammar model security
					""");

	/** The aim is about 25. */
	private static final int MAX_FILES = 28;

	/** Splitting these would make most of their classes public. */
	private static final Map<String, Integer> LARGER = Map.of("grammar", 65, "schema", 50);

	static Set<String> rows() {
		return MAY_USE.keySet();
	}

	/** ArchUnit also fails this for a row whose package has no classes. */
	@ParameterizedTest
	@MethodSource("rows")
	void aPackageUsesOnlyThoseInItsRow(String name) {
		String[] allowed = Stream.concat(Stream.of(name, "support"), MAY_USE.get(name).stream())
			.map((other) -> ROOT + other)
			.toArray(String[]::new);
		noClasses().that(resideInAPackage(ROOT + name).and(not(simpleName("package-info"))))
			.should()
			.dependOnClassesThat(resideInAPackage("dev.formwork..").and(not(resideInAnyPackage(allowed))))
			.check(CLASSES);
	}

	@Test
	void theTableNamesEveryPackageAndNoOther() {
		Set<String> packages = CLASSES.stream()
			.map(JavaClass::getPackageName)
			.filter((name) -> name.startsWith(ROOT))
			.map((name) -> name.substring(ROOT.length()))
			.collect(Collectors.toSet());
		assertThat(rows()).containsExactlyInAnyOrderElementsOf(packages);
		assertThat(MAY_USE.values()).allSatisfy((used) -> assertThat(packages).containsAll(used));
	}

	/**
	 * A released type cannot move, so it may call into a sub-package that uses its own
	 * package in turn. The table shows where.
	 */
	@Test
	void topLevelPackagesFormNoCycle() {
		slices().matching(ROOT + "(*)..").should().beFreeOfCycles().check(CLASSES);
	}

	@Test
	void theSchedulerAndThePromptUseOnlyPlainValuesOfGeneration() {
		noClasses().that()
			.resideInAPackage(ROOT + "generation.*")
			.should()
			.dependOnClassesThat(resideInAPackage(ROOT + "generation").and(not(belongToAnyOf(GenerationException.class,
					Message.class, Sampling.class, SchedulerStatus.class, TokenLogprob.class, ToolCall.class))))
			.check(CLASSES);
	}

	@ParameterizedTest
	@MethodSource("rows")
	void aPackageHasAPackageInfo(String name) {
		assertThat(CLASSES.getPackage(ROOT + name).tryGetPackageInfo()).isPresent();
	}

	/** Released types do not count, since they cannot move. */
	@ParameterizedTest
	@MethodSource("rows")
	void aPackageStaysSmall(String name) {
		Set<String> released = Set.copyOf(Lists.released());
		List<String> files = CLASSES.getPackage(ROOT + name)
			.getClasses()
			.stream()
			.filter((type) -> type.isTopLevelClass() && !type.isArray())
			.filter((type) -> !released.contains("type " + type.getName()))
			.map(JavaClass::getSimpleName)
			.filter((type) -> !type.equals("package-info"))
			.toList();
		assertThat(files).hasSizeLessThanOrEqualTo(LARGER.getOrDefault(name, MAX_FILES));
	}

	@Test
	void theCoreIsFreeOfSpring() {
		noClasses().that()
			.resideInAnyPackage(packages("automaton schema span trie grammar text template tensor"))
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

	private static Map<String, List<String>> table(String text) {
		return text.lines()
			.filter((line) -> !line.isBlank())
			.map((line) -> List.of(line.split("[: ]+")))
			.collect(Collectors.toMap(List::getFirst, (row) -> row.subList(1, row.size())));
	}

	private static String[] packages(String names) {
		return Arrays.stream(names.trim().split(" ")).map((name) -> ROOT + name + "..").toArray(String[]::new);
	}

}
