package dev.formwork.model.loading;

import java.nio.file.Path;
import java.util.List;

import org.jspecify.annotations.Nullable;

import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * Which models are served, and on what.
 *
 * @param models hub ids or folders, the default first; if none, one that suits the
 * backend
 * @param backend where models run
 * @param quantize 8, 6 or 4 to quantize plain weights to that many bits as they load, or
 * 0
 * @param threads how many threads the JVM backend computes on, or 0 for one on each core
 * @param integerProducts whether the JVM backend multiplies weights of up to 6 bits in
 * integers, which is faster and rounds the activations
 * @param mlx the MLX backend's settings
 */
@ConfigurationProperties("formwork")
record ModelProperties(@DefaultValue List<String> models, @DefaultValue("auto") BackendChoice backend,
		@DefaultValue("0") int quantize, @DefaultValue("0") int threads, @DefaultValue("true") boolean integerProducts,
		@DefaultValue MlxSettings mlx) {

	ModelProperties {
		models = models.stream().map(String::strip).filter((id) -> !id.isEmpty()).distinct().toList();
		if (quantize != 0 && quantize != 4 && quantize != 6 && quantize != 8) {
			throw new IllegalArgumentException("formwork.quantize must be 8, 6, 4, or 0 for none, not " + quantize);
		}
		if (threads < 0 || threads > 1024) {
			throw new IllegalArgumentException("formwork.threads must be from 0 to 1024, not " + threads);
		}
	}

	enum BackendChoice {

		AUTO, MLX, JVM

	}

	/**
	 * @param library the path of the mlx-c library, when it is not in a usual place
	 */
	record MlxSettings(@Nullable Path library) {
	}

}
