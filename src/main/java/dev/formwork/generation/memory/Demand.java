package dev.formwork.generation.memory;

import dev.formwork.support.Internal;

/**
 * What one model's scheduler could use for KV caches, in bytes.
 *
 * @param essential what its oldest sequence needs to go on
 * @param since when that sequence's request arrived, by {@link System#nanoTime()}
 * @param sequences what all its sequences would take, which includes the essential
 * @param reusable what it keeps only to speed up later prompts
 */
@Internal
public record Demand(long essential, long since, long sequences, long reusable) {

	static final Demand NONE = new Demand(0, 0, 0, 0);

}
