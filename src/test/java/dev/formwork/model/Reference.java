package dev.formwork.model;

import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

import dev.formwork.model.LanguageModel.Cache;
import dev.formwork.model.LanguageModel.Pass;
import dev.formwork.model.LanguageModel.Step;
import tools.jackson.databind.json.JsonMapper;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

/**
 * What {@code transformers} or {@code mlx-lm} computed, as {@code bench/run references}
 * wrote it down.
 *
 * @param logits at each of the positions, those of every {@code idStep}-th token
 * @param greedy the tokens that follow the prompt
 */
@SuppressWarnings("ArrayRecordComponent")
public record Reference(int[] prompt, int[] positions, int idStep, float[][] logits, int[] greedy) {

	public static Path resource(String name) {
		try {
			return Path.of(Reference.class.getResource("/checkpoints/" + name).toURI());
		}
		catch (URISyntaxException ex) {
			throw new IllegalStateException(ex);
		}
	}

	public static Reference read(String name) {
		return JsonMapper.shared().readValue(resource(name), Reference.class);
	}

	public static float[] logitsAfter(LanguageModel model, Cache cache, int... tokens) {
		float[][] rows = new float[1][model.logitsWidth()];
		try (Pass pass = model.forward(List.of(new Step(cache, tokens, true)))) {
			pass.readLogits(new int[1][], rows);
		}
		return rows[0];
	}

	/**
	 * Reads the prompt in chunks that end at the positions, and then goes on greedily.
	 */
	public void check(LanguageModel model, float tolerance) {
		try (Cache cache = model.newCache()) {
			float[] row = {};
			for (int i = 0; i < this.positions.length; i++) {
				row = logitsAfter(model, cache, Arrays.copyOfRange(this.prompt, cache.length(), this.positions[i] + 1));
				assertThat(sample(row)).as("logits at %d", this.positions[i])
					.containsExactly(this.logits[i], within(tolerance));
			}
			int[] generated = new int[this.greedy.length];
			for (int i = 0; i < generated.length; i++) {
				generated[i] = argmax(row);
				row = logitsAfter(model, cache, generated[i]);
			}
			assertThat(generated).isEqualTo(this.greedy);
		}
	}

	public float[] sample(float[] row) {
		float[] sample = new float[Math.ceilDiv(row.length, this.idStep)];
		for (int i = 0; i < sample.length; i++) {
			sample[i] = row[i * this.idStep];
		}
		return sample;
	}

	public static int argmax(float[] row) {
		int best = 0;
		for (int id = 1; id < row.length; id++) {
			best = (row[id] > row[best]) ? id : best;
		}
		return best;
	}

}
