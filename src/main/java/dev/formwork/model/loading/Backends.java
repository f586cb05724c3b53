package dev.formwork.model.loading;

import java.util.OptionalLong;
import java.util.function.ToDoubleFunction;

import dev.formwork.model.ModelException;
import dev.formwork.model.loading.ModelProperties.BackendChoice;
import dev.formwork.tensor.Backend;
import dev.formwork.tensor.FloatType;
import dev.formwork.tensor.jvm.JvmBackend;
import dev.formwork.tensor.mlx.Mlx;
import dev.formwork.tensor.mlx.MlxUnavailableException;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.BaseUnits;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** Decides once where models run, and opens a backend for each of them. */
final class Backends {

	private static final Logger LOG = LoggerFactory.getLogger(Backends.class);

	private final int threads;

	private final boolean integerProducts;

	/** Null where models run on the JVM. */
	private final @Nullable Mlx mlx;

	Backends(ModelProperties properties) {
		this.threads = (properties.threads() > 0) ? properties.threads() : Runtime.getRuntime().availableProcessors();
		this.integerProducts = properties.integerProducts();
		this.mlx = choose(properties);
	}

	private static @Nullable Mlx choose(ModelProperties properties) {
		if (properties.backend() == BackendChoice.JVM) {
			LOG.info("Models run on the JVM, as formwork.backend says");
			return null;
		}
		try {
			Mlx mlx = Mlx.load(properties.mlx().library());
			if (mlx.hasGpu()) {
				LOG.info("Models run on the GPU, through MLX in {}", mlx.file());
			}
			else if (properties.backend() == BackendChoice.MLX) {
				LOG.warn("Models run on the CPU through MLX in {}, which finds no GPU. The JVM backend is faster there",
						mlx.file());
			}
			else {
				LOG.info("Models run on the JVM, because MLX in {} finds no GPU", mlx.file());
				return null;
			}
			return mlx;
		}
		catch (MlxUnavailableException ex) {
			if (properties.backend() == BackendChoice.MLX) {
				throw new ModelException("formwork.backend is mlx, but " + ex.getMessage(), ex);
			}
			// A missing MLX is normal, except on a Mac, whose GPU then stays idle.
			boolean expected = ex.isAbsent() && !System.getProperty("os.name").startsWith("Mac");
			LOG.atLevel(expected ? Level.INFO : Level.WARN).log("Models run on the JVM, because {}", ex.getMessage());
			return null;
		}
	}

	String name() {
		return (this.mlx != null) ? "mlx" : "jvm";
	}

	boolean hasGpu() {
		return this.mlx != null && this.mlx.hasGpu();
	}

	OptionalLong gpuBytes() {
		return (this.mlx != null && this.mlx.hasGpu()) ? OptionalLong.of(this.mlx.memoryLimit()) : OptionalLong.empty();
	}

	Backend open(FloatType activations) {
		if (this.mlx != null) {
			return this.mlx.open(activations);
		}
		return JvmBackend.open(this.threads, this.integerProducts);
	}

	void bindTo(MeterRegistry registry) {
		gauge(registry, "memory.active", BaseUnits.BYTES, "Memory that MLX's arrays take", Mlx.Memory::active);
		gauge(registry, "memory.peak", BaseUnits.BYTES, "The most that MLX's arrays have taken", Mlx.Memory::peak);
		gauge(registry, "memory.cached", BaseUnits.BYTES, "Freed memory that MLX keeps for reuse", Mlx.Memory::cached);
		gauge(registry, "handles", null, "Native objects made and not yet freed", Mlx.Memory::liveHandles);
	}

	private void gauge(MeterRegistry registry, String name, @Nullable String unit, String description,
			ToDoubleFunction<Mlx.Memory> reading) {
		if (this.mlx != null) {
			Gauge.builder("formwork.mlx." + name, this.mlx, (mlx) -> reading.applyAsDouble(mlx.memory()))
				.baseUnit(unit)
				.description(description)
				.register(registry);
		}
	}

}
