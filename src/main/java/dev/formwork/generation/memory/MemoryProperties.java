package dev.formwork.generation.memory;

import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.OptionalLong;

import com.sun.management.OperatingSystemMXBean;
import dev.formwork.support.Internal;
import org.jspecify.annotations.Nullable;

import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.util.unit.DataSize;

/**
 * The memory that models take, outside the Java heap.
 *
 * @param budget for the weights and caches of all models together; if null, what the
 * machine has
 * @param idleTime how long a model stays loaded without a request; if null, for good
 */
@Internal
@ConfigurationProperties("formwork.memory")
public record MemoryProperties(@Nullable DataSize budget, @Nullable Duration idleTime) {

	/** The JVM's code, stacks and class data, and the tokenizers. */
	private static final long PROCESS_BYTES = 512L << 20;

	public MemoryProperties {
		if (budget != null && budget.toBytes() <= 0) {
			throw new IllegalArgumentException("formwork.memory.budget must be a size above zero, such as 8GB");
		}
		if (idleTime != null && !idleTime.isPositive()) {
			throw new IllegalArgumentException(
					"formwork.memory.idle-time must be above zero, such as 10m, or unset to keep models loaded");
		}
	}

	/**
	 * The budget that is set, or else this machine's.
	 * @param gpuBytes the GPU's working set, if models run on one
	 */
	public long budgetBytes(OptionalLong gpuBytes) {
		// In a container, the total is the container's limit.
		return budgetBytes(gpuBytes,
				ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize(),
				Runtime.getRuntime().maxMemory());
	}

	long budgetBytes(OptionalLong gpuBytes, long machineBytes, long heapBytes) {
		if (this.budget != null) {
			return this.budget.toBytes();
		}
		if (gpuBytes.isPresent()) {
			// The rest is for a pass's activations, and the freed buffers that MLX keeps.
			return gpuBytes.getAsLong() / 8 * 7;
		}
		// A heap that may fill most of the machine seldom does.
		return Math.max(machineBytes - heapBytes - PROCESS_BYTES, machineBytes / 2);
	}

}
