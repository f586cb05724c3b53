package dev.formwork.constraint.labels;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.formwork.support.Internal;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the scores that one model has given to labels with no text to go by, so that each
 * schema pays for them once. It holds digests and numbers, and none of a request's text.
 */
@Internal
public final class LabelBiases {

	/** An entry takes 2 KB at most. */
	private static final int MOST_LISTS = 4096;

	private final Cache<Key, double[]> scores = Caffeine.newBuilder().maximumSize(MOST_LISTS).build();

	double @Nullable [] get(Key key) {
		return this.scores.getIfPresent(key);
	}

	void put(Key key, double[] scores) {
		this.scores.put(key, scores);
	}

	/**
	 * Names everything that the scores depend on.
	 *
	 * @param partition a hit is quicker than a miss, and so tells that someone has sent
	 * the schema before. Only requests of one partition share entries.
	 */
	record Key(String partition, String digest) {

		static Key of(String partition, int[] context, List<int[]> labels) {
			try {
				MessageDigest digest = MessageDigest.getInstance("SHA-256");
				digest.update(bytes(context));
				labels.forEach((label) -> digest.update(bytes(label)));
				return new Key(partition, HexFormat.of().formatHex(digest.digest()));
			}
			catch (NoSuchAlgorithmException ex) {
				throw new IllegalStateException(ex);
			}
		}

		private static byte[] bytes(int[] tokens) {
			ByteBuffer buffer = ByteBuffer.allocate(Integer.BYTES * (tokens.length + 1));
			buffer.asIntBuffer().put(tokens.length).put(tokens);
			return buffer.array();
		}

	}

}
