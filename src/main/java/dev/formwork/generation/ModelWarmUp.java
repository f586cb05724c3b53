package dev.formwork.generation;

import java.util.List;

import dev.formwork.model.LanguageModel;
import dev.formwork.schema.Formats;
import dev.formwork.settings.BadSettingException;

/**
 * Compiles the string formats and runs one forward pass when a model is loaded. The first
 * request then waits for neither, and a model that cannot run fails at once.
 */
final class ModelWarmUp {

	private static final int TOKENS = 2;

	private ModelWarmUp() {
	}

	static void run(ServedModel served) {
		LanguageModel model = served.loaded().network();
		if (served.contextLength() < TOKENS) {
			throw new BadSettingException(
					served.limitingSetting() + " is too small for " + served.loaded().id() + ", which needs "
							+ model.cacheBytes(TOKENS) + " bytes for its first tokens.",
					"Give it a size such as 2GB. A number with no unit is bytes.");
		}
		Formats.compileAll();
		try (LanguageModel.Cache cache = model.newCache();
				LanguageModel.Pass pass = model
					.forward(List.of(new LanguageModel.Step(cache, new int[TOKENS], true)))) {
			pass.readLogits(new int[1][], new float[][] { new float[model.logitsWidth()] });
		}
	}

}
