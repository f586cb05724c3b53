package dev.formwork.automaton;

import java.util.List;

import dev.formwork.support.Internal;

/** The syntax tree of a pattern. */
@Internal
public sealed interface Regex {

	int UNBOUNDED = Integer.MAX_VALUE;

	record Chars(CodePointSet set) implements Regex {
	}

	record Sequence(List<Regex> parts) implements Regex {
	}

	record Alternation(List<Regex> options) implements Regex {
	}

	/** The groups from {@code firstGroup} to {@code lastGroup} lie inside it. */
	record Repeat(Regex body, int min, int max, boolean lazy, int firstGroup, int lastGroup) implements Regex {
	}

	/** A capturing group, numbered from 1 by its opening parenthesis. */
	record Group(Regex body, int number) implements Regex {
	}

	record Look(Regex body, boolean behind, boolean negated) implements Regex {
	}

	record BackReference(int group, boolean ignoreCase) implements Regex {
	}

	/** PCRE's atomic group: the first way in which the body matches is the only one. */
	record Atomic(Regex body) implements Regex {
	}

	enum Anchor implements Regex {

		START, END

	}

}
