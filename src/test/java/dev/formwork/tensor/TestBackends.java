package dev.formwork.tensor;

import java.util.List;

import dev.formwork.tensor.jvm.JvmBackend;
import dev.formwork.tensor.mlx.TestMlx;

/** The backends that the conformance and architecture tests run on. */
public enum TestBackends {

	JVM {
		@Override
		public Backend open(FloatType activations) {
			// More threads than a small machine has cores, so that work is always shared.
			return JvmBackend.open(3);
		}
	},

	MLX {
		@Override
		public Backend open(FloatType activations) {
			return TestMlx.load().open(activations);
		}
	};

	/** Opens the backend, or skips the calling test where it is not installed. */
	public abstract Backend open(FloatType activations);

	public static List<TestBackends> all() {
		return List.of(values());
	}

}
