package dev.formwork.generation;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

import dev.formwork.constraint.CallFormat;
import dev.formwork.constraint.ModelDialect;
import dev.formwork.constraint.ReasoningFormat;
import dev.formwork.generation.prompt.TemplateProbe;
import dev.formwork.model.LoadedModel;
import dev.formwork.settings.BadSettingException;

import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * Names the formats of models for which detection is wrong. An entry is
 * {@code MODEL=FORMAT}, or a format alone for every model that has no entry of its own.
 *
 * @param calls formats of tool calls
 * @param reasoning formats of reasoning, or {@code none}
 * @param checkCalls whether {@link CheckedCalls} applies to the formats that need it
 */
@ConfigurationProperties("formwork.dialect")
record DialectProperties(@DefaultValue List<String> calls, @DefaultValue List<String> reasoning,
		@DefaultValue("true") boolean checkCalls) {

	private static final String NONE = "none";

	DialectProperties {
		requireKnown("calls", calls, Arrays.stream(CallFormat.values()).map(DialectProperties::nameOf).toList());
		requireKnown("reasoning", reasoning,
				Stream.concat(Arrays.stream(ReasoningFormat.values()).map(DialectProperties::nameOf), Stream.of(NONE))
					.toList());
	}

	private static void requireKnown(String setting, List<String> entries, List<String> known) {
		for (String entry : entries) {
			if (!known.contains(formatIn(entry))) {
				throw new IllegalArgumentException("formwork.dialect.%s has '%s', but a format must be one of: %s"
					.formatted(setting, entry, String.join(", ", known)));
			}
		}
	}

	/** A misspelt id would otherwise leave detection in force. */
	void requireServed(List<String> ids) {
		Stream.concat(this.calls.stream(), this.reasoning.stream()).map(DialectProperties::modelIn).forEach((id) -> {
			if (!id.isEmpty() && !ids.contains(id)) {
				throw new BadSettingException("formwork.dialect names the model '" + id + "', which is not served.",
						"Use one of: " + String.join(", ", ids) + ".");
			}
		});
	}

	/** The model's dialect: as it is named here, or else as its files show it. */
	ModelDialect dialectOf(LoadedModel model) {
		CallFormat calls = named(this.calls, model.id()).flatMap((name) -> find(CallFormat.values(), name))
			.orElseGet(() -> detectCalls(model));
		Optional<ReasoningFormat> reasoning = named(this.reasoning, model.id())
			.map((name) -> find(ReasoningFormat.values(), name))
			.orElseGet(() -> ReasoningFormat.of(model.chatFormat().source(), model.tokenizer()));
		if (calls == CallFormat.GEMMA_4 && model.tokenizer().addedToken(CallFormat.GEMMA_QUOTE).isEmpty()) {
			throw new BadSettingException(
					"formwork.dialect.calls names gemma-4 for %s, which lacks that format's token %s."
						.formatted(model.id(), CallFormat.GEMMA_QUOTE),
					"Name another format.");
		}
		return new ModelDialect(model.tokenizer(), calls, reasoning.orElse(null),
				TemplateProbe.coverageOf(model.chatFormat(), calls));
	}

	/**
	 * SmolLM2's sizes share a template that has no tools, and only the largest was
	 * trained on them, so only its name tells.
	 */
	private static CallFormat detectCalls(LoadedModel model) {
		CallFormat shown = CallFormat.of(model.chatFormat().source(), model.tokenizer());
		boolean trained = model.id().toLowerCase(Locale.ROOT).contains("smollm2-1.7b");
		return (shown == CallFormat.DESCRIBED && trained) ? CallFormat.SMOLLM_2 : shown;
	}

	private static Optional<String> named(List<String> entries, String id) {
		return Stream.of(id, "")
			.flatMap((model) -> entries.stream().filter((entry) -> modelIn(entry).equals(model)))
			.findFirst()
			.map(DialectProperties::formatIn);
	}

	private static <E extends Enum<E>> Optional<E> find(E[] formats, String name) {
		return Arrays.stream(formats).filter((format) -> nameOf(format).equals(name)).findFirst();
	}

	private static String modelIn(String entry) {
		return entry.substring(0, Math.max(0, entry.lastIndexOf('='))).strip();
	}

	private static String formatIn(String entry) {
		return normalize(entry.substring(entry.lastIndexOf('=') + 1).strip());
	}

	static String nameOf(Enum<?> format) {
		return normalize(format.name());
	}

	private static String normalize(String name) {
		return name.toLowerCase(Locale.ROOT).replace('_', '-');
	}

}
