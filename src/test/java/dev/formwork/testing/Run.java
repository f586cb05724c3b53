package dev.formwork.testing;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A script in use, and what the model saw of it. A request picks its script by having the
 * {@link #tag()} in a message, so that any number can share a server.
 */
public final class Run {

	private static final Pattern TAG = Pattern.compile("\\[script \\d+]");

	private static final Map<String, Run> RUNS = new ConcurrentHashMap<>();

	private static final AtomicInteger COUNT = new AtomicInteger(10_000);

	private final String tag = "[script " + COUNT.incrementAndGet() + "]";

	private final Script script;

	private final List<Prompt> prompts = new CopyOnWriteArrayList<>();

	private final AtomicInteger steps = new AtomicInteger();

	private Run(Script script) {
		this.script = script;
	}

	public static Run of(Script script) {
		Run run = new Run(script);
		RUNS.put(run.tag, run);
		return run;
	}

	static Optional<Run> in(String text) {
		Matcher tag = TAG.matcher(text);
		return tag.find() ? Optional.ofNullable(RUNS.get(tag.group())) : Optional.empty();
	}

	public String tag() {
		return this.tag;
	}

	/** The latest prompt that was rendered. */
	public String prompt() {
		return this.prompts.getLast().text();
	}

	/** How many passes ended with the model being asked for a token. */
	public int steps() {
		return this.steps.get();
	}

	void addPrompt(String text, int[] tokens) {
		this.prompts.add(new Prompt(text, tokens));
	}

	/** The prompt that a sequence began with. A retry's has the first try's in front. */
	Prompt promptOf(int[] tokens) {
		return this.prompts.stream()
			.filter((prompt) -> prompt.tokens().length <= tokens.length
					&& Arrays.equals(prompt.tokens(), Arrays.copyOf(tokens, prompt.tokens().length)))
			.max(Comparator.comparingInt((prompt) -> prompt.tokens().length))
			.orElseThrow(() -> new AssertionError("The cache does not begin with a prompt"));
	}

	void countSteps(int count) {
		this.steps.addAndGet(count);
	}

	void rank(Turn turn) {
		this.script.rank(turn);
	}

	@SuppressWarnings("ArrayRecordComponent")
	record Prompt(String text, int[] tokens) {
	}

}
