package dev.formwork.generation;

import java.security.SecureRandom;
import java.util.HexFormat;

/** Makes ids that no replica repeats and no client can guess. */
public final class Ids {

	private static final SecureRandom RANDOM = new SecureRandom();

	private Ids() {
	}

	public static String next(String prefix) {
		byte[] bytes = new byte[12];
		RANDOM.nextBytes(bytes);
		return prefix + HexFormat.of().formatHex(bytes);
	}

}
