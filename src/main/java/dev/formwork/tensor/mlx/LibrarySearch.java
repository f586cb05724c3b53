package dev.formwork.tensor.mlx;

import java.lang.foreign.Arena;
import java.lang.foreign.SymbolLookup;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

import org.jspecify.annotations.Nullable;

/** Finds and opens the mlx-c library. */
final class LibrarySearch {

	private static final String FILE_NAME = System.mapLibraryName("mlxc");

	private LibrarySearch() {
	}

	/** macOS does not search Homebrew's folder by itself, so the places are listed. */
	static List<Path> usualFolders(Map<String, String> environment) {
		Stream<String> prefixes = Stream
			.of(environment.get("HOMEBREW_PREFIX"), "/opt/homebrew", "/usr/local", "/opt/local",
					environment.get("CONDA_PREFIX"), "/usr")
			.filter(Objects::nonNull)
			.map((prefix) -> prefix + "/lib");
		// This includes LD_LIBRARY_PATH and DYLD_LIBRARY_PATH.
		Stream<String> libraryPath = Stream.of(System.getProperty("java.library.path", "").split(":"));
		// A relative entry would load code from wherever the server was started.
		return Stream.concat(prefixes, libraryPath).map(Path::of).filter(Path::isAbsolute).distinct().toList();
	}

	/** A configured path may name the library or its folder. */
	static Path find(@Nullable Path configured, List<Path> folders) {
		if (configured != null) {
			Path file = Files.isDirectory(configured) ? configured.resolve(FILE_NAME) : configured;
			if (!Files.isRegularFile(file)) {
				throw new MlxUnavailableException("formwork.mlx.library leads to " + file + ", which does not exist",
						null);
			}
			return file;
		}
		return folders.stream()
			.map((folder) -> folder.resolve(FILE_NAME))
			.filter(Files::isRegularFile)
			.findFirst()
			.orElseThrow(() -> MlxUnavailableException.absent(FILE_NAME + " is not installed in a usual place"
					+ " (on a Mac: brew install mlx-c; elsewhere: set formwork.mlx.library)"));
	}

	/** The library stays for the life of the process, as MLX's threads run its code. */
	static SymbolLookup open(Path file) {
		try {
			return SymbolLookup.libraryLookup(file, Arena.global());
		}
		catch (IllegalArgumentException ex) {
			boolean intelJavaOnMac = System.getProperty("os.name").startsWith("Mac")
					&& !System.getProperty("os.arch").equals("aarch64");
			throw new MlxUnavailableException(file + " cannot be loaded: "
					+ (intelJavaOnMac ? "this Java is built for Intel, and MLX needs an aarch64 one" : reason(file)),
					ex);
		}
	}

	/** Tries {@code System.load}, which unlike the FFM API reports the loader's error. */
	private static String reason(Path file) {
		try {
			System.load(file.toString());
			return "the reason is unknown";
		}
		catch (UnsatisfiedLinkError ex) {
			return String.valueOf(ex.getMessage()).replace(file + ": ", "");
		}
	}

}
