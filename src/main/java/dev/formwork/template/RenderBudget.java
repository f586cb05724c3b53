package dev.formwork.template;

import java.util.function.Supplier;

/**
 * Limits the work of one rendering. An operation whose time or memory grows with a
 * value's size spends from the budget before it runs, so one count bounds both.
 */
final class RenderBudget {

	/** A second or two of work, and a few hundred megabytes if it were all kept. */
	private static final long MAX_STEPS = 40_000_000;

	/** Deep enough for the deepest schema, and well within a thread's stack. */
	private static final int MAX_DEPTH = 800;

	private static final int CHARACTERS_PER_STEP = 4;

	private static final int STEPS_PER_ITEM = 4;

	private static final ScopedValue<RenderBudget> CURRENT = ScopedValue.newInstance();

	private long steps;

	private int depth;

	private RenderBudget() {
	}

	static <T> T run(Supplier<T> work) {
		return ScopedValue.where(CURRENT, new RenderBudget()).call(work::get);
	}

	static void spendOnCharacters(long count) {
		CURRENT.get().spend(1 + count / CHARACTERS_PER_STEP);
	}

	static void spendOnItems(long count) {
		CURRENT.get().spend(1 + count * STEPS_PER_ITEM);
	}

	/**
	 * Begins a level of recursion. An exception ends the rendering, so {@link #leave}
	 * needs no {@code finally}.
	 */
	static void enter() {
		RenderBudget budget = CURRENT.get();
		budget.spend(1);
		if (++budget.depth > MAX_DEPTH) {
			throw new TemplateException("Rendering nests too deeply");
		}
	}

	static void leave() {
		CURRENT.get().depth--;
	}

	private void spend(long count) {
		this.steps += count;
		if (this.steps > MAX_STEPS) {
			throw new TemplateException("Rendering takes too much work");
		}
	}

}
