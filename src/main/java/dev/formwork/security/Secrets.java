package dev.formwork.security;

import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.List;

/**
 * Compares a guess with a list of secrets in constant time. It compares digests, which
 * all have the same length. A slow hash would protect nothing, since the settings hold
 * the secrets in plain text, and it would let anyone use up the CPU.
 */
final class Secrets {

	private final List<byte[]> digests;

	Secrets(List<String> secrets) {
		this.digests = secrets.stream().map(Secrets::digest).toList();
	}

	boolean include(String guess) {
		byte[] guessed = digest(guess);
		boolean found = false;
		for (byte[] digest : this.digests) {
			found |= MessageDigest.isEqual(digest, guessed);
		}
		return found;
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
