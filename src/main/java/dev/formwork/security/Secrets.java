package dev.formwork.security;

import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.List;

/**
 * Recognises any of some secrets, in a time that says nothing of them. Digests are
 * compared because they are all of one length. A slow hash would protect nothing, since
 * the settings hold the secrets as they are, and would let anyone burn the model's CPU.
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
