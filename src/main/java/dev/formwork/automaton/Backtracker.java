package dev.formwork.automaton;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;

import org.jspecify.annotations.Nullable;

/**
 * A backtracking matcher with the semantics of ECMA-262. The JDK's engine cannot be
 * bounded, since it can loop without reading the text. Here every move is charged to a
 * budget.
 * <p>
 * The <em>continuation</em> is a linked list of the goals that are left to match. An
 * alternation or a quantifier pushes a <em>choice point</em>: the other continuation,
 * with the position and the captures. When a goal fails, the latest choice point is
 * resumed. Matching {@code (a|ab)c} on "abc" takes {@code a}, fails at {@code c}, and
 * resumes with {@code ab}. Only lookarounds and atomic groups recurse.
 */
final class Backtracker {

	private static final int STEPS_PER_CHOICE = 20;

	private static final int UNSET = -1;

	private final String text;

	private final WorkBudget budget;

	/** A lookbehind reads from right to left. */
	private final boolean backwards;

	/**
	 * Inside an atomic group, an iteration that reads nothing is treated as in PCRE. Only
	 * there does the difference change what matches.
	 */
	private final boolean atomic;

	private final Deque<ChoicePoint> untried = new ArrayDeque<>(4);

	private @Nullable Continuation continuation;

	private int position;

	/**
	 * The start and the end of each group from 1 up to the last that is referred to.
	 * Copied on writing, since choice points share it.
	 */
	private int[] captures;

	private Backtracker(String text, WorkBudget budget, boolean backwards, boolean atomic, int[] captures) {
		this.atomic = atomic;
		this.text = text;
		this.budget = budget;
		this.backwards = backwards;
		this.captures = captures;
	}

	/** Whether the pattern matches anywhere in the text. */
	static boolean finds(RegexParser.Parsed pattern, String text, WorkBudget budget) {
		budget.spend(10L + pattern.lastReferredTo());
		int[] none = new int[2 * pattern.lastReferredTo()];
		Arrays.fill(none, UNSET);
		Backtracker search = new Backtracker(text, budget, false, false, none);
		for (int start = 0; !search.matches(pattern.regex(), start); start = text.offsetByCodePoints(start, 1)) {
			if (start == text.length()) {
				return false;
			}
			search.captures = none;
		}
		return true;
	}

	private boolean matches(Regex regex, int start) {
		position = start;
		continuation = new Continuation(new MatchNode(regex), null);
		for (Continuation next = continuation; next != null; next = continuation) {
			budget.spend(2);
			continuation = next.rest();
			if (!perform(next.goal())) {
				ChoicePoint choice = untried.poll();
				if (choice == null) {
					return false;
				}
				continuation = choice.continuation();
				position = choice.position();
				captures = choice.captures();
			}
		}
		return true;
	}

	/** Says whether the present attempt may go on. */
	private boolean perform(Goal goal) {
		switch (goal) {
			case MatchNode(var regex) -> {
				return match(regex);
			}
			case Parts(var parts, int done) -> {
				if (done < parts.size()) {
					pushGoal(new Parts(parts, done + 1));
					return match(parts.get(backwards ? parts.size() - 1 - done : done));
				}
			}
			case Options(var options, int tried) -> {
				if (tried + 1 < options.size()) {
					pushChoicePoint(new Continuation(new Options(options, tried + 1), continuation));
				}
				return match(options.get(tried));
			}
			case LoopTest loop -> {
				return repeat(loop);
			}
			case Iteration(var repeat, int done) -> {
				capture(repeat.firstGroup(), repeat.lastGroup(), UNSET, UNSET);
				pushGoal(new LoopTest(repeat, done + 1, position));
				return match(repeat.body());
			}
			case Capture(int group, int from) ->
				capture(group, group, Math.min(from, position), Math.max(from, position));
		}
		return true;
	}

	private boolean match(Regex regex) {
		return switch (regex) {
			case Regex.Chars(var set) -> read(set);
			case Regex.Sequence(var parts) -> pushGoal(new Parts(parts, 0));
			case Regex.Alternation(var options) -> pushGoal(new Options(options, 0));
			case Regex.Repeat repeat -> pushGoal(new LoopTest(repeat, 0, position));
			case Regex.Group(var body, int number) ->
				pushGoal(new Capture(number, position)) && pushGoal(new MatchNode(body));
			case Regex.BackReference(int group, boolean ignoreCase) ->
				ignoreCase ? readAgainInAnyCase(captures[2 * group - 2], captures[2 * group - 1])
						: readAgain(captures[2 * group - 2], captures[2 * group - 1]);
			case Regex.Atomic(var body) -> matchOnce(body);
			case Regex.Look look -> look(look);
			case Regex.Anchor anchor -> position == ((anchor == Regex.Anchor.START) ? 0 : text.length());
		};
	}

	private boolean read(CodePointSet set) {
		if (position == (backwards ? 0 : text.length())) {
			return false;
		}
		int c = backwards ? text.codePointBefore(position) : text.codePointAt(position);
		position += backwards ? -Character.charCount(c) : Character.charCount(c);
		return set.contains(c);
	}

	/** A group that took no part matches the empty text. */
	private boolean readAgain(int from, int to) {
		int length = to - from;
		budget.spend(length / 16);
		boolean same = length == 0 || text.regionMatches(backwards ? position - length : position, text, from, length);
		position += backwards ? -length : length;
		return same;
	}

	/** The cases of a character are all equally long in UTF-16. */
	private boolean readAgainInAnyCase(int from, int to) {
		int length = to - from;
		int start = backwards ? position - length : position;
		position += backwards ? -length : length;
		if (start < 0 || start + length > text.length()) {
			return false;
		}
		for (int i = 0; i < length; i += Character.charCount(text.codePointAt(from + i))) {
			budget.spend(1);
			if (CaseFolding.fold(text.codePointAt(from + i)) != CaseFolding.fold(text.codePointAt(start + i))) {
				return false;
			}
		}
		return true;
	}

	private boolean matchOnce(Regex body) {
		budget.spend(5);
		Backtracker inner = new Backtracker(text, budget, backwards, true, captures);
		boolean found = inner.matches(body, position);
		position = inner.position;
		captures = found ? inner.captures : captures;
		return found;
	}

	private boolean repeat(LoopTest loop) {
		Regex.Repeat repeat = loop.repeat();
		if (atomic && repeat.max() == Regex.UNBOUNDED && loop.done() >= Math.max(1, repeat.min())
				&& position == loop.lastStart()) {
			// PCRE accepts an empty iteration, and leaves the loop.
			return true;
		}
		if (!atomic && loop.done() > repeat.min() && position == loop.lastStart()) {
			// In ECMA-262, an optional iteration must read something.
			return false;
		}
		if (loop.done() < repeat.max()) {
			Continuation another = new Continuation(new Iteration(repeat, loop.done()), continuation);
			boolean optional = loop.done() >= repeat.min();
			if (optional) {
				pushChoicePoint(repeat.lazy() ? another : continuation);
			}
			continuation = (optional && repeat.lazy()) ? continuation : another;
		}
		return true;
	}

	private boolean look(Regex.Look look) {
		budget.spend(5);
		Backtracker inner = new Backtracker(text, budget, look.behind(), false, captures);
		boolean found = inner.matches(look.body(), position);
		captures = found ? inner.captures : captures;
		return found != look.negated();
	}

	private void capture(int firstGroup, int lastGroup, int from, int to) {
		int last = Math.min(lastGroup, captures.length / 2);
		if (firstGroup <= last) {
			budget.spend(2L * captures.length);
			captures = captures.clone();
			for (int group = firstGroup; group <= last; group++) {
				captures[2 * group - 2] = from;
				captures[2 * group - 1] = to;
			}
		}
	}

	private boolean pushGoal(Goal goal) {
		continuation = new Continuation(goal, continuation);
		return true;
	}

	private void pushChoicePoint(@Nullable Continuation alternative) {
		budget.spend(STEPS_PER_CHOICE);
		untried.push(new ChoicePoint(alternative, position, captures));
	}

	private record Continuation(Goal goal, @Nullable Continuation rest) {
	}

	@SuppressWarnings("ArrayRecordComponent")
	private record ChoicePoint(@Nullable Continuation continuation, int position, int[] captures) {
	}

	private sealed interface Goal {

	}

	private record MatchNode(Regex regex) implements Goal {
	}

	private record Parts(List<Regex> parts, int done) implements Goal {
	}

	private record Options(List<Regex> options, int tried) implements Goal {
	}

	/** Decides whether a repeat makes another iteration. */
	private record LoopTest(Regex.Repeat repeat, int done, int lastStart) implements Goal {
	}

	private record Iteration(Regex.Repeat repeat, int done) implements Goal {
	}

	private record Capture(int group, int from) implements Goal {
	}

}
