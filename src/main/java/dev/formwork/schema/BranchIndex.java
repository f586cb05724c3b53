package dev.formwork.schema;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;

import dev.formwork.automaton.WorkBudget;
import org.jspecify.annotations.Nullable;

/**
 * An inverted index over the branches of a large {@code oneOf}. Each branch must fail all
 * the others, which would take quadratic time; the index finds the few that can overlap.
 * <p>
 * Such a union nearly always consists of constants, or of objects with a discriminator: a
 * required key such as {@code type}, whose constant differs by branch. Those constants
 * are the branches' <em>tags</em>. Branches whose tags differ share no value, and a
 * branch without tags may overlap with any.
 */
final class BranchIndex {

	/** How many required keys are considered as the discriminator. */
	private static final int KEYS_TRIED = 16;

	private final Normalizer normalizer;

	private final @Nullable String discriminator;

	private final Tags scalars = new Tags();

	private final Tags objects = new Tags();

	BranchIndex(Normalizer normalizer, List<Subschema> branches) {
		this.normalizer = normalizer;
		List<Shapes> shapes = branches.stream().map(normalizer::shapesOf).toList();
		this.discriminator = bestDiscriminator(shapes);
		for (int branch = 0; branch < shapes.size(); branch++) {
			scalars.add(branch, scalarsOf(shapes.get(branch)));
			objects.add(branch, tagsOf(shapes.get(branch).objects(), discriminator));
		}
	}

	/** The numbers of the branches that may share a value, or null if any may. */
	@Nullable NavigableSet<Integer> mayOverlap(Shapes values) {
		NavigableSet<Integer> branches = new TreeSet<>();
		return (values.arrays().isEmpty() && scalars.collect(scalarsOf(values), branches)
				&& objects.collect(tagsOf(values.objects(), discriminator), branches)) ? branches : null;
	}

	private @Nullable String bestDiscriminator(List<Shapes> branches) {
		List<ObjectShape> all = branches.stream().flatMap((branch) -> branch.objects().stream()).toList();
		String best = null;
		int most = 0;
		for (String key : all.stream().flatMap((shape) -> shape.required().stream()).limit(KEYS_TRIED).toList()) {
			Set<String> different = new HashSet<>();
			for (ObjectShape shape : all) {
				List<String> tags = tagsOf(List.of(shape), key);
				different.addAll((tags == null) ? List.of() : tags);
			}
			best = (different.size() > most) ? key : best;
			most = Math.max(most, different.size());
		}
		return best;
	}

	/** The values that the key has in these objects, or null unless they are listed. */
	private @Nullable List<String> tagsOf(List<ObjectShape> shapes, @Nullable String key) {
		List<String> tags = new ArrayList<>();
		for (ObjectShape shape : shapes) {
			WorkBudget.charge(5);
			Shapes value = (key != null && shape.required().contains(key))
					? normalizer.expandIfPossible(shape.valueOf(key)) : null;
			List<String> listed = (value != null && value.arrays().isEmpty() && value.objects().isEmpty())
					? scalarsOf(value) : null;
			if (listed == null) {
				return null;
			}
			tags.addAll(listed);
		}
		return tags;
	}

	/** Each scalar in one spelling, or null unless they are all listed. */
	private static @Nullable List<String> scalarsOf(Shapes shapes) {
		List<String> tags = new ArrayList<>();
		for (int literal : new int[] { Shapes.NULL, Shapes.TRUE, Shapes.FALSE }) {
			if ((shapes.literals() & literal) != 0) {
				tags.add("literal " + literal);
			}
		}
		for (NumberShape shape : shapes.numbers()) {
			if (shape.values() == null) {
				return null;
			}
			shape.values().forEach((number) -> tags.add(charged("number " + number)));
		}
		for (StringShape shape : shapes.strings()) {
			if (shape.words() == null) {
				return null;
			}
			shape.words().forEach((word) -> tags.add(charged("string " + word)));
		}
		return tags;
	}

	private static String charged(String tag) {
		WorkBudget.charge(2L * WorkBudget.STEPS_PER_ENTRY + tag.length() / 2);
		return tag;
	}

	private static final class Tags {

		private final Map<String, List<Integer>> branchesByTag = new HashMap<>();

		private final List<Integer> untagged = new ArrayList<>();

		void add(int branch, @Nullable List<String> tags) {
			if (tags == null) {
				untagged.add(branch);
			}
			else {
				tags.forEach((tag) -> branchesByTag.computeIfAbsent(tag, (_) -> new ArrayList<>(1)).add(branch));
			}
		}

		/**
		 * Adds the branches that may have one of the tags. Returns false if the tags are
		 * null, since any branch may then overlap.
		 */
		boolean collect(@Nullable List<String> tags, Set<Integer> branches) {
			if (tags == null || tags.isEmpty()) {
				return tags != null;
			}
			addAll(untagged, branches);
			tags.forEach((tag) -> addAll(branchesByTag.getOrDefault(tag, List.of()), branches));
			return true;
		}

		private static void addAll(List<Integer> more, Set<Integer> branches) {
			WorkBudget.charge(4L * more.size());
			branches.addAll(more);
		}

	}

}
