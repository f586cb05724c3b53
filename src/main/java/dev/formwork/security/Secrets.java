package dev.formwork.security;

import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;

/**
 * Compares a guess with a list of secrets in constant time. It compares digests, which
 * all have the same length. A slow hash would protect nothing, since the settings hold
 * the secrets in plain text, and it would let anyone use up the CPU.
 */
final class Secrets {

	private static final int FINGERPRINT_BYTES = 16;

	private final List<byte[]> digests;

	Secrets(List<String> secrets) {
		this.digests = secrets.stream().map(Secrets::digest).toList();
	}

	boolean include(String guess) {
		return indexOf(guess) >= 0;
	}

	/** Which of the secrets a guess is, or -1. */
	int indexOf(String guess) {
		byte[] guessed = digest(guess);
		int found = -1;
		for (int i = this.digests.size() - 1; i >= 0; i--) {
			found = MessageDigest.isEqual(this.digests.get(i), guessed) ? i : found;
		}
		return found;
	}

	/** Stands for one of the secrets, and does not give it away. */
	String fingerprint(int index) {
		return HexFormat.of().formatHex(this.digests.get(index), 0, FINGERPRINT_BYTES);
	}

	private static byte[] digest(String text) {
		try {
			return MessageDigest.getInstance("SHA-256").digest(text.getBytes(StandardCharsets.UTF_8));
		}
		catch (NoSuchAlgorithmException ex) {
			throw new IllegalStateException("Every JDK has SHA-256", ex);
		}
	}

}
