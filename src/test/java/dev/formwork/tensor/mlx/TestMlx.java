package dev.formwork.tensor.mlx;

import java.nio.file.Path;

import dev.formwork.InstalledTools;

/** The MLX that tests run on. */
public final class TestMlx {

	private TestMlx() {
	}

	/**
	 * The library that {@code -Dformwork.mlx.library} names, else an installed mlx-c,
	 * else the stand-in that {@code .ci/run} builds. Without any, the calling test is
	 * skipped.
	 */
	public static Mlx load() {
		String named = System.getProperty("formwork.mlx.library");
		try {
			return Mlx.load((named != null) ? Path.of(named) : null);
		}
		catch (MlxUnavailableException ex) {
			if (!ex.isAbsent()) {
				throw ex;
			}
			return Mlx.load(InstalledTools.require("mlx/shim-PLAIN.so"));
		}
	}

}
