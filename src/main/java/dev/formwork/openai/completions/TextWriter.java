package dev.formwork.openai.completions;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

import dev.formwork.generation.Completion;
import dev.formwork.generation.Generation;
import dev.formwork.generation.GenerationEvent;
import dev.formwork.generation.GenerationRequest;
import dev.formwork.generation.TokenLogprob;
import dev.formwork.openai.Chunks;
import dev.formwork.openai.TokenUsage;
import dev.formwork.openai.completions.TextCompletion.TextChoice;
import dev.formwork.openai.completions.TextCompletion.TextLogprobs;
import dev.formwork.web.EventStream;
import org.jspecify.annotations.Nullable;

/** Writes one text completion, whole or as a stream of chunks. */
final class TextWriter {

	private final String id;

	private final TextRequest body;

	private final Generation generation;

	private final long created = Instant.now().getEpochSecond();

	/** By choice. */
	private final List<String> prompts;

	TextWriter(String id, TextRequest body, GenerationRequest request, Generation generation) {
		this.id = id;
		this.body = body;
		this.generation = generation;
		this.prompts = request.messages()
			.stream()
			.flatMap((prompt) -> Collections.nCopies(request.choices(), prompt.content()).stream())
			.toList();
	}

	TextCompletion whole() {
		List<TextChoice> choices = new ArrayList<>();
		for (Completion completion : this.generation.completions()) {
			String prompt = this.prompts.get(choices.size());
			choices.add(TextChoice.finished(choices.size(), (this.body.echoes() ? prompt : "") + completion.content(),
					logprobs(completion.logprobs(), length(prompt)), completion));
		}
		return reply(choices, TokenUsage.of(this.generation.usage()));
	}

	void stream(EventStream stream) {
		int[] offsets = this.prompts.stream().mapToInt(TextWriter::length).toArray();
		for (int index = 0; this.body.echoes() && index < offsets.length; index++) {
			stream.send(reply(List.of(new TextChoice(index, this.prompts.get(index), null, null, null)), null));
		}
		Chunks.relay(stream, this.generation, (event) -> {
			int index = event.choice();
			if (event instanceof GenerationEvent.Content content) {
				stream.send(reply(List.of(new TextChoice(index, content.text(),
						logprobs(content.logprobs(), offsets[index]), null, null)), null));
				offsets[index] += length(content.text());
			}
			else if (event instanceof GenerationEvent.Finished finished) {
				stream.send(reply(List.of(TextChoice.finished(index, "", null, finished.completion())), null));
			}
		}, () -> {
			if (this.body.streamsUsage()) {
				stream.send(reply(List.of(), TokenUsage.of(this.generation.usage())));
			}
		});
	}

	private @Nullable TextLogprobs logprobs(List<TokenLogprob> tokens, int offset) {
		return (this.body.logprobs() != null) ? TextLogprobs.of(tokens, offset) : null;
	}

	private static int length(String text) {
		return text.codePointCount(0, text.length());
	}

	private TextCompletion reply(List<TextChoice> choices, @Nullable TokenUsage usage) {
		return new TextCompletion(this.id, "text_completion", this.created, this.generation.model(), choices, usage);
	}

}
