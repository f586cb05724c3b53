/**
 * What runs on a model's thread: continuous batching, the KV budget, the prefix cache and
 * sampling. It takes sequences of tokens and answers with events, and knows nothing of
 * messages, choices or retries. Start at
 * {@link dev.formwork.generation.scheduler.Scheduler}.
 */
@NullMarked
package dev.formwork.generation.scheduler;

import org.jspecify.annotations.NullMarked;
