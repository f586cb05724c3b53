package dev.formwork.openai;

import java.util.function.Consumer;

import dev.formwork.generation.Generation;
import dev.formwork.generation.GenerationEvent;
import dev.formwork.support.Internal;
import dev.formwork.web.EventStream;

/** The ending that streams of chat completions and of text completions share. */
@Internal
public final class Chunks {

	private static final String DONE = "[DONE]";

	private Chunks() {
	}

	/**
	 * As {@link EventStream#relay}. A failure is sent as an error, and the last line
	 * follows either way.
	 */
	public static void relay(EventStream stream, Generation generation, Consumer<GenerationEvent> events,
			Runnable onSuccess) {
		stream.relay(generation, events, () -> {
			onSuccess.run();
			stream.sendLine(DONE);
		}, (failure) -> {
			stream.send(OpenAiErrorFormat.bodyOf(failure));
			stream.sendLine(DONE);
		});
	}

}
