package dev.formwork.model.hub;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/**
 * A file as the hub lists it.
 *
 * @param hash the SHA-256 of a large file, or the Git blob id of a small one; it is also
 * the file's name in the cache
 */
record RemoteFile(String name, long size, String hash) {

	boolean isVerifiable() {
		return this.size >= 0 && this.hash.matches("[0-9a-f]{40}|[0-9a-f]{64}");
	}

	boolean hasContentOf(Path copy) throws IOException {
		boolean gitBlob = this.hash.length() == 40;
		try (InputStream in = Files.newInputStream(copy)) {
			MessageDigest digest = MessageDigest.getInstance(gitBlob ? "SHA-1" : "SHA-256");
			if (gitBlob) {
				digest.update(("blob " + this.size + "\0").getBytes(StandardCharsets.US_ASCII));
			}
			in.transferTo(new DigestOutputStream(OutputStream.nullOutputStream(), digest));
			return HexFormat.of().formatHex(digest.digest()).equals(this.hash);
		}
		catch (NoSuchAlgorithmException ex) {
			throw new IllegalStateException(ex);
		}
	}

}
