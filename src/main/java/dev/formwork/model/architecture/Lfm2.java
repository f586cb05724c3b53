package dev.formwork.model.architecture;

import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;

import org.jspecify.annotations.Nullable;

import dev.formwork.model.architecture.Modules.FeedForward;
import dev.formwork.model.architecture.Modules.Linear;
import dev.formwork.model.architecture.Modules.RmsNorm;
import dev.formwork.tensor.Activation;
import dev.formwork.tensor.Convolution;
import dev.formwork.tensor.Scope;
import dev.formwork.tensor.Tensor;

/** LFM2: most layers have a gated short convolution in place of attention. */
final class Lfm2 extends Llama {

	private static final Map<String, String> NAMES = Map.of("input_layernorm", "operator_norm",
			"post_attention_layernorm", "ffn_norm", "norm", "embedding_norm", "q_norm", "q_layernorm", "k_norm",
			"k_layernorm", "o_proj", "out_proj");

	private final IntPredicate isConvolution;

	Lfm2(Modules modules) {
		super(modules);
		List<Integer> attending = this.config.counts("full_attn_idxs");
		this.isConvolution = this.config.layersOfType("conv", this.layerCount,
				(layer) -> this.config.has("full_attn_idxs") && !attending.contains(layer));
	}

	@Override
	String storedName(String llamaName) {
		return NAMES.getOrDefault(llamaName, llamaName);
	}

	@Override
	Mixer mixer(int layer, String name, RopeScaling rope) {
		if (!this.isConvolution.test(layer)) {
			return super.mixer(layer, name, rope);
		}
		return new ShortConvolution(layer, this.modules.linear(name + "conv.in_proj", this.width, 3 * this.width),
				this.modules.convolution(name + "conv.conv", this.width, "conv_L_cache"),
				this.modules.bias(name + "conv.conv", this.width),
				this.modules.linear(name + "conv.out_proj", this.width, this.width));
	}

	@Override
	int window(int layer) {
		return SelfAttention.NO_WINDOW;
	}

	@Override
	@Nullable RmsNorm headNorm(String name) {
		return norm(name, this.headSize);
	}

	@Override
	double defaultRopeTheta() {
		return 1e6;
	}

	/** The config gives the inner width by a formula, so the weights are asked. */
	@Override
	Mlp mlp(String layer) {
		String name = layer + "feed_forward.";
		int inner = this.modules.checkpoint().rows(name + "w1");
		return new FeedForward(this.modules.linear(name + "w1", this.width, inner),
				this.modules.linear(name + "w3", this.width, inner),
				this.modules.linear(name + "w2", inner, this.width), Activation.SILU);
	}

	/**
	 * @param input gives three parts: a gate on the convolution's input, a gate on its
	 * output, and the input itself
	 */
	private record ShortConvolution(int layer, Linear input, Convolution convolution, @Nullable Tensor bias,
			Linear output) implements Mixer {

		@Override
		public Memory memory() {
			return new Memory(null, 1, this.convolution.stateBytes());
		}

		@Override
		public Tensor write(Scope scope, RowLayout layout, Tensor x) {
			int width = x.columns();
			Tensor parts = this.input.apply(scope, x);
			Tensor gated = scope.multiply(scope.sliceColumns(parts, 0, width),
					scope.sliceColumns(parts, 2 * width, width));
			Tensor mixed = scope.convolve(gated, this.convolution, layout.spans(), layout.states(this.layer, 0));
			return scope.multiply((this.bias != null) ? scope.add(mixed, this.bias) : mixed,
					scope.sliceColumns(parts, width, width));
		}

		@Override
		public Tensor read(Scope scope, RowLayout layout, Tensor written) {
			return this.output.apply(scope, written);
		}

	}

}
