package dev.formwork.protocol;

import dev.formwork.support.Internal;

/** OpenAI's levels of effort, as budgets of reasoning tokens. */
@Internal
public enum ReasoningEffort {

	NONE(0), MINIMAL(128), LOW(512), MEDIUM(2048), HIGH(Integer.MAX_VALUE), XHIGH(Integer.MAX_VALUE),
	MAX(Integer.MAX_VALUE);

	final int budget;

	ReasoningEffort(int budget) {
		this.budget = budget;
	}

}
