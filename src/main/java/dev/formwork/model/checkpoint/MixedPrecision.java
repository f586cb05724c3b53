package dev.formwork.model.checkpoint;

import java.util.regex.Pattern;

import dev.formwork.support.Internal;

/**
 * Gives more bits to the few matrices whose errors go straight into a choice: the output
 * head, which chooses a token, and the routers, which choose experts.
 */
@Internal
public final class MixedPrecision {

	/** The embedding too, since it is often the head as well. */
	private static final Pattern HEAD = Pattern.compile("(^|\\.)(embed_tokens|lm_head)$");

	private static final Pattern ROUTER = Pattern.compile("\\.(gate|router(\\.\\w+)?)$");

	private static final int LEAST_HEAD_BITS = 6;

	private static final int ROUTER_BITS = 8;

	private MixedPrecision() {
	}

	/**
	 * What a module's matrix is quantized to.
	 * @param bits what the model as a whole is quantized to, or 0 for not at all
	 */
	public static int bitsFor(String module, int bits) {
		if (bits == 0) {
			return 0;
		}
		if (ROUTER.matcher(module).find()) {
			return ROUTER_BITS;
		}
		return HEAD.matcher(module).find() ? Math.max(bits, LEAST_HEAD_BITS) : bits;
	}

}
