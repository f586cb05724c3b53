package dev.formwork.model;

import dev.formwork.model.ModelProperties.BackendChoice;
import dev.formwork.tensor.Backend;
import dev.formwork.tensor.FloatType;
import dev.formwork.tensor.jvm.JvmBackend;

/** Decides once where models run, and opens a backend for each of them. */
final class Backends {

	private final int threads;

	Backends(ModelProperties properties) {
		if (properties.backend() == BackendChoice.MLX) {
			throw new ModelException("formwork.backend is mlx, which this build lacks");
		}
		this.threads = properties.threads();
	}

	String name() {
		return "jvm";
	}

	boolean hasGpu() {
		return false;
	}

	Backend open(FloatType activations) {
		return (this.threads > 0) ? JvmBackend.open(this.threads) : JvmBackend.open();
	}

}
