package dev.formwork.testing;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;

/** Decides what a scripted model wants to write. */
@FunctionalInterface
public interface Script {

	/** Only the noise, which depends on every token of the prompt and the reply. */
	Script NOISE = (turn) -> {
	};

	void rank(Turn turn);

	/**
	 * Writes a text and ends. If it is overruled, it goes on from where the text has the
	 * reply's last bytes, or failing that closes whatever is open.
	 */
	static Script says(String text) {
		byte[] bytes = ScriptedTokenizer.utf8(text);
		return (turn) -> {
			int at = resume(bytes, turn.written());
			if (at >= 0) {
				turn.continueWith(bytes, at, 30);
			}
			for (String closer : new String[] { "\"", "}", "]" }) {
				turn.boost(closer, 8);
			}
			turn.logits()[turn.endTokens()[0]] += 8;
		};
	}

	/**
	 * Writes each of some texts with a probability, and then ends. From any place it
	 * takes the longest token of each text that begins as the reply does.
	 */
	static Script weighs(Map<String, Double> texts) {
		return (turn) -> {
			Map<Integer, Double> weights = new HashMap<>();
			texts.forEach((text, weight) -> {
				if (text.startsWith(turn.output())) {
					weights.merge(turn.longestToken(ScriptedTokenizer.utf8(text), turn.written().length), weight,
							Double::sum);
				}
			});
			weights.forEach((token, weight) -> turn.logits()[token] = 40 + (float) Math.log(weight));
			for (String closer : new String[] { "\"", "}", "]" }) {
				turn.boost(closer, weights.isEmpty() ? 8 : 0);
			}
		};
	}

	private static int resume(byte[] text, byte[] written) {
		if (written.length == 0 || ScriptedTokenizer.startsWith(text, 0, written)) {
			return written.length;
		}
		int best = -1;
		int longest = 2;
		for (int end = 0; end <= text.length; end++) {
			int length = 0;
			while (length < end && length < written.length
					&& text[end - 1 - length] == written[written.length - 1 - length]) {
				length++;
			}
			if (length > longest) {
				best = end;
				longest = length;
			}
		}
		return best;
	}

	/** Ranks a token above all that this script wants. */
	default Script preferring(String spelling) {
		return then((turn) -> turn.boost(spelling, 1000));
	}

	/** Takes this long for each token, on the model's thread. */
	default Script slowly(Duration pause) {
		return then((turn) -> LockSupport.parkNanos(pause.toNanos()));
	}

	default Script then(Script other) {
		return (turn) -> {
			rank(turn);
			other.rank(turn);
		};
	}

}
