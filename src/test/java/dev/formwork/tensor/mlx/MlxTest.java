package dev.formwork.tensor.mlx;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

import dev.formwork.tensor.Backend;
import dev.formwork.tensor.FloatType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

/** Finding and testing the library. */
class MlxTest {

	private static final String LIBRARY = System.mapLibraryName("mlxc");

	@TempDir
	Path folder;

	@ParameterizedTest
	@EnumSource
	@EnabledOnOs(OS.LINUX)
	void recognisesEachShapeOfTheFunctionsThatDrift(AttentionShape shape) throws IOException {
		Mlx mlx = Mlx.load(Shim.copyTo(this.folder, shape).file());
		assertThat(mlx.signatures().attention()).isEqualTo(shape);
		assertThat(mlx.signatures().gather())
			.isEqualTo((shape == AttentionShape.WINDOW_SIZE) ? GatherShape.GLOBAL_SCALE : GatherShape.PLAIN);
		assertThat(mlx.memory().liveHandles()).isZero();
	}

	/** The functions left out cannot fail, or only tune a GPU. */
	@ParameterizedTest
	@EnumSource(mode = EnumSource.Mode.MATCH_NONE,
			names = "SET_ERROR_HANDLER|SET_WIRED_LIMIT|DEVICE_(NEW|FREE|INFO).*|DEFAULT_GPU_STREAM_NEW")
	@EnabledOnOs(OS.LINUX)
	void theSelfTestNamesAnyFunctionThatFails(MlxFunction function) throws IOException {
		assertUnavailable(Shim.copyTo(this.folder).failing(function.symbol()).file(),
				"self-test: " + function.symbol() + " failed: broken on purpose");
	}

	@ParameterizedTest
	@EnumSource(from = "ZEROS")
	@EnabledOnOs(OS.LINUX)
	void theSelfTestNamesAnyOperationThatGivesWrongValues(MlxFunction function) throws IOException {
		assertUnavailable(Shim.copyTo(this.folder).miscomputing(function.symbol()).file(), function.symbol(),
				"is right");
	}

	@Test
	@EnabledOnOs(OS.LINUX)
	void aGpuIsTakenWithItsOwnMemoryLimit() throws IOException {
		Shim shim = Shim.copyTo(this.folder).pretendingGpu(12L << 30).failing("mlx_default_cpu_stream_new");
		Mlx mlx = Mlx.load(this.folder);
		try (Backend backend = mlx.open(FloatType.BF16)) {
			assertThat(mlx.hasGpu()).isTrue();
			assertThat(backend.memoryLimit()).isEqualTo(12L << 30);
		}
		assertThat(Mlx.load(shim.file())).isSameAs(mlx);
		assertThat(mlx.memory().liveHandles()).isZero();
	}

	@Test
	@EnabledOnOs(OS.LINUX)
	void aGpuWhoseMemoryCannotBePinnedIsStillTaken() throws IOException {
		assertThat(Mlx.load(Shim.copyTo(this.folder).pretendingGpu(1L << 30).failing("mlx_set_wired_limit").file())
			.hasGpu()).isTrue();
	}

	@Test
	void aWrongFileIsExplained() throws IOException {
		assertUnavailable(this.folder, "formwork.mlx.library", LIBRARY, "does not exist");
		assertUnavailable(Files.writeString(this.folder.resolve(LIBRARY), "text"), LIBRARY, "cannot be loaded");
		assertUnavailable(Path.of(System.getProperty("java.home"), "lib", System.mapLibraryName("zip")),
				"has no mlx_set_error_handler");
	}

	@Test
	void theUsualPlacesAreSearchedInOrder() throws IOException {
		assertThat(LibrarySearch.usualFolders(Map.of("HOMEBREW_PREFIX", "/brew", "CONDA_PREFIX", "relative")))
			.startsWith(Path.of("/brew/lib"), Path.of("/opt/homebrew/lib"), Path.of("/usr/local/lib"))
			.allMatch(Path::isAbsolute);
		List<Path> folders = List.of(this.folder.resolve("first"), this.folder);
		assertThatExceptionOfType(MlxUnavailableException.class).isThrownBy(() -> LibrarySearch.find(null, folders))
			.withMessageContaining("brew install mlx-c")
			.matches(MlxUnavailableException::isAbsent);
		Path library = Files.createFile(this.folder.resolve(LIBRARY));
		assertThat(LibrarySearch.find(null, folders)).isEqualTo(library);
	}

	private static void assertUnavailable(Path library, String... words) {
		assertThatExceptionOfType(MlxUnavailableException.class).isThrownBy(() -> Mlx.load(library))
			.withMessageContainingAll(words)
			.matches((ex) -> !ex.isAbsent());
	}

}
