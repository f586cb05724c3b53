package dev.formwork.model.architecture;

import java.util.Arrays;

import dev.formwork.model.architecture.Modules.Linear;
import dev.formwork.model.architecture.Modules.RmsNorm;
import dev.formwork.model.checkpoint.ModelConfig;
import dev.formwork.tensor.Activation;
import dev.formwork.tensor.Convolution;
import dev.formwork.tensor.DeltaRule;
import dev.formwork.tensor.Scope;
import dev.formwork.tensor.Tensor;

/**
 * The linear attention of Qwen 3.5. Queries, keys and values go through a short
 * convolution and then the {@link DeltaRule}, whose output is normed and gated.
 */
final class GatedDeltaNet implements Mixer {

	/** Added to the sum of squares when a query or a key is brought to length one. */
	private static final float LENGTH_EPSILON = 1e-6f;

	private final int layer;

	private final DeltaRule rule;

	private final Linear input;

	private final Convolution convolution;

	private final RmsNorm queryNorm;

	private final RmsNorm keyNorm;

	private final Linear step;

	private final Linear strength;

	private final RmsNorm outputNorm;

	private final Linear gate;

	private final Linear output;

	/**
	 * @param name the module's name, with a dot at its end
	 */
	GatedDeltaNet(Modules modules, String name, int layer, int width) {
		ModelConfig config = modules.config();
		int keyHeads = config.size("linear_num_key_heads");
		int valueHeads = config.size("linear_num_value_heads");
		int keySize = config.size("linear_key_head_dim");
		int valueSize = config.size("linear_value_head_dim");
		config.refuse("linear_num_value_heads", valueHeads % keyHeads != 0);
		float[] rates = modules.checkpoint().vector(name + "A_log", valueHeads);
		for (int head = 0; head < valueHeads; head++) {
			rates[head] = (float) Math.exp(rates[head]);
		}
		int valueWidth = valueHeads * valueSize;
		int inputWidth = 2 * keyHeads * keySize + valueWidth;
		this.layer = layer;
		this.rule = new DeltaRule(keyHeads, keySize, valueSize, rates,
				modules.checkpoint().vector(name + "dt_bias", valueHeads));
		this.input = modules.linear(name + "in_proj_qkv", width, inputWidth);
		this.convolution = modules.convolution(name + "conv1d", inputWidth, "linear_conv_kernel_dim");
		this.queryNorm = toLength(modules, keySize, 1 / Math.sqrt(keySize));
		this.keyNorm = toLength(modules, keySize, 1);
		this.step = modules.linear(name + "in_proj_a", width, valueHeads);
		this.strength = modules.linear(name + "in_proj_b", width, valueHeads);
		this.outputNorm = modules.norm(name + "norm", valueSize);
		this.gate = modules.linear(name + "in_proj_z", width, valueWidth);
		this.output = modules.linear(name + "out_proj", valueWidth, width);
	}

	/** An RMS norm gives each head the length {@code sqrt(size)}, times its weight. */
	private static RmsNorm toLength(Modules modules, int size, double length) {
		float[] weight = new float[size];
		Arrays.fill(weight, (float) (length / Math.sqrt(size)));
		return new RmsNorm(size, modules.backend().constant(weight), LENGTH_EPSILON / size);
	}

	@Override
	public Memory memory() {
		return new Memory(null, 2, this.convolution.stateBytes() + this.rule.stateBytes());
	}

	@Override
	public Tensor write(Scope scope, RowLayout layout, Tensor x) {
		Tensor convolved = scope.convolve(this.input.apply(scope, x), this.convolution, layout.spans(),
				layout.states(this.layer, 0));
		Tensor all = scope.multiply(convolved, scope.sigmoid(convolved));
		int keyWidth = this.rule.keyHeads() * this.rule.keySize();
		DeltaRule.Inputs inputs = new DeltaRule.Inputs(
				this.queryNorm.apply(scope, scope.sliceColumns(all, 0, keyWidth)),
				this.keyNorm.apply(scope, scope.sliceColumns(all, keyWidth, keyWidth)),
				scope.sliceColumns(all, 2 * keyWidth, all.columns() - 2 * keyWidth), this.step.apply(scope, x),
				this.strength.apply(scope, x));
		Tensor mixed = scope.deltaRule(inputs, this.rule, layout.spans(), layout.states(this.layer, 1));
		return scope.gate(Activation.SILU, this.gate.apply(scope, x), this.outputNorm.apply(scope, mixed));
	}

	@Override
	public Tensor read(Scope scope, RowLayout layout, Tensor written) {
		return this.output.apply(scope, written);
	}

}
