package dev.formwork.template;

import java.util.function.Supplier;

/**
 * What one rendering may spend. Whatever takes time or memory in proportion to a value's
 * size pays first, so the one count bounds both.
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
	 * Begins a level of recursion. A failure ends the rendering, so it need not leave.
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
