package dev.formwork.model.loading;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

import dev.formwork.model.ModelException;
import dev.formwork.model.loading.ModelProperties.BackendChoice;
import dev.formwork.tensor.Backend;
import dev.formwork.tensor.FloatType;
import dev.formwork.tensor.mlx.Shim;
import dev.formwork.testing.LogLevels;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

import org.springframework.boot.logging.LogLevel;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

@EnabledOnOs(OS.LINUX)
@ExtendWith(OutputCaptureExtension.class)
class BackendsTest {

	@AutoClose
	final LogLevels logging = LogLevels.set(Backends.class.getName(), LogLevel.INFO);

	@TempDir
	Path folder;

	@Test
	void autoTakesAGpuAndTheModelThatSuitsIt() throws IOException {
		Shim.copyTo(this.folder).pretendingGpu(8L << 30);
		assertThat(backends(BackendChoice.AUTO).name()).isEqualTo("mlx");
		assertThat(new ModelService(properties(BackendChoice.AUTO)).ids()).containsExactly(ModelService.GPU_DEFAULT);
		assertThat(backends(BackendChoice.JVM).name()).isEqualTo("jvm");
	}

	@Test
	void withoutAGpuMlxRunsOnlyIfAskedFor(CapturedOutput output) throws IOException {
		Shim.copyTo(this.folder);
		assertThat(backends(BackendChoice.AUTO).name()).isEqualTo("jvm");
		assertThat(output).containsPattern("INFO.*on the JVM, because .* finds no GPU");
		assertThat(backends(BackendChoice.MLX).name()).isEqualTo("mlx");
	}

	@Test
	void aFailedSelfTestWarnsUnderAutoAndStopsUnderMlx(CapturedOutput output) throws IOException {
		Shim.copyTo(this.folder).pretendingGpu(8L << 30).miscomputing("mlx_fast_rms_norm");
		assertThat(backends(BackendChoice.AUTO).name()).isEqualTo("jvm");
		assertThat(output).containsPattern("WARN.*on the JVM, because .* self-test: mlx_fast_rms_norm");
		assertThatExceptionOfType(ModelException.class).isThrownBy(() -> backends(BackendChoice.MLX))
			.withMessageContainingAll("formwork.backend is mlx", "mlx_fast_rms_norm");
	}

	@Test
	void memoryIsAMetric() throws IOException {
		Shim.copyTo(this.folder);
		Backends backends = backends(BackendChoice.MLX);
		MeterRegistry registry = new SimpleMeterRegistry();
		backends.bindTo(registry);
		try (Backend backend = backends.open(FloatType.F32)) {
			backend.constant(new float[1 << 20]);
			assertThat(List.of("active", "peak"))
				.allSatisfy((name) -> assertThat(registry.get("formwork.mlx.memory." + name).gauge().value())
					.isGreaterThanOrEqualTo(4 << 20));
			assertThat(registry.get("formwork.mlx.handles").gauge().value()).isEqualTo(2);
		}
	}

	private Backends backends(BackendChoice choice) {
		return new Backends(properties(choice));
	}

	private ModelProperties properties(BackendChoice choice) {
		return new ModelProperties(List.of(), choice, 0, 0, true, new ModelProperties.MlxSettings(this.folder));
	}

}
