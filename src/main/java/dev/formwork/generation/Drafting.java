package dev.formwork.generation;

import java.nio.charset.StandardCharsets;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.stream.Collectors;

import dev.formwork.constraint.OutputPlan;
import dev.formwork.constraint.Place;
import dev.formwork.constraint.symbols.Lexicon;
import dev.formwork.generation.scheduler.Tenant;
import dev.formwork.generation.speculation.Drafter;
import dev.formwork.generation.speculation.Experience;

/** Makes the drafters of one request's sequences. */
final class Drafting {

	/** More of a prediction than this for each token of the budget cannot be reached. */
	private static final int CHARACTERS_PER_TOKEN = 8;

	private static final int LONGEST_PREDICTION = 1 << 18;

	private final Lexicon lexicon;

	private final long owner;

	private final long schema;

	private final int[] prediction;

	Drafting(ServedModel model, OutputPlan plan, Tenant tenant, String prediction, int maxTokens) {
		this.lexicon = plan.dialect().lexicon();
		this.owner = hash(tenant.key() + "/" + tenant.partition());
		this.schema = hash(plan.schemas().map((compiled) -> compiled.cached().id()).collect(Collectors.joining(",")));
		int characters = Math.clamp((long) CHARACTERS_PER_TOKEN * maxTokens, 0,
				Math.min(prediction.length(), LONGEST_PREDICTION));
		this.prediction = (characters > 0) ? model.loaded().tokenizer().encode(prediction.substring(0, characters))
				: new int[0];
	}

	BiFunction<Experience, Place, Drafter> forPrompt(int[] prompt, Sampling sampling) {
		Drafter.Subject subject = new Drafter.Subject(this.owner, this.schema, sampling.isGreedy());
		return (experience, start) -> new Drafter(experience, subject, this.lexicon, prompt, this.prediction, start);
	}

	private static long hash(String text) {
		return UUID.nameUUIDFromBytes(text.getBytes(StandardCharsets.UTF_8)).getLeastSignificantBits();
	}

}
