package dev.formwork.tensor.mlx;

import java.util.ArrayList;
import java.util.List;

import dev.formwork.tensor.Convolution;
import dev.formwork.tensor.DeltaRule;
import dev.formwork.tensor.RecurrentState;
import dev.formwork.tensor.Span;
import dev.formwork.tensor.Tensor;

import static dev.formwork.tensor.mlx.ElementType.FLOAT32;
import static dev.formwork.tensor.mlx.MlxTensor.arrayOf;

/** The operations of one pass that carry a state from token to token. */
final class MlxRecurrence {

	private final MlxBackend backend;

	private final Graph graph;

	private final List<MlxArray> written = new ArrayList<>();

	MlxRecurrence(MlxBackend backend, Graph graph) {
		this.backend = backend;
		this.graph = graph;
	}

	/** The states that this pass has staged. */
	List<MlxArray> writtenArrays() {
		return this.written;
	}

	MlxArray convolve(Tensor x, Convolution convolution, List<Span> spans, List<RecurrentState> states) {
		int remembered = convolution.taps() - 1;
		int columns = x.columns();
		List<MlxArray> parts = new ArrayList<>();
		for (int i = 0, first = 0; i < spans.size(); first += spans.get(i++).rows()) {
			int rows = spans.get(i).rows();
			MlxArray window = this.graph.concatenate(List
				.of(current(states.get(i), this.backend.type(), remembered, columns), this.graph.rows(x, first, rows)),
					0);
			// Made contiguous, so that the state does not keep the whole window alive.
			stage(states.get(i), this.graph
				.contiguous(this.graph.slice(window, new int[] { rows, 0 }, new int[] { rows + remembered, columns })));
			parts.add(this.graph.reshape(this.graph.depthwiseConvolution(this.graph.reshape(window, 1, -1, columns),
					this.backend.constants().weights(convolution), columns), rows, columns));
		}
		return this.graph.joinRows(parts);
	}

	MlxArray deltaRule(DeltaRule.Inputs inputs, DeltaRule rule, List<Span> spans, List<RecurrentState> states) {
		Graph graph = this.graph;
		MlxArray steps = graph.add(graph.cast(arrayOf(inputs.steps()), FLOAT32),
				this.backend.constants().stepBiases(rule));
		MlxArray logDecays = graph.multiply(graph.logAddExp(steps, this.backend.constants().scalar(0)),
				this.backend.constants().negatedRates(rule));
		Tensor decays = new MlxTensor(logDecays, inputs.steps().rows(), rule.valueHeads());
		Tensor strengths = new MlxTensor(graph.sigmoid(arrayOf(inputs.strengths())), decays.rows(), decays.columns());
		List<MlxArray> parts = new ArrayList<>();
		int first = 0;
		for (int i = 0; i < spans.size(); i++) {
			MlxArray state = current(states.get(i), FLOAT32, rule.keyHeads(), rule.sharing(), rule.keySize(),
					rule.valueSize());
			for (int end = first + spans.get(i).rows(); first < end;) {
				int rows = Math.min(DeltaChunk.MAX_TOKENS, end - first);
				DeltaChunk.Result result = new DeltaChunk(graph, this.backend.constants(), rule, rows,
						heads(inputs.queries(), first, rows, rule.keyHeads(), 1),
						heads(inputs.keys(), first, rows, rule.keyHeads(), 1),
						heads(inputs.values(), first, rows, rule.keyHeads(), rule.sharing()),
						heads(decays, first, rows, rule.keyHeads(), rule.sharing()),
						heads(strengths, first, rows, rule.keyHeads(), rule.sharing()))
					.run(state);
				state = result.state();
				parts.add(graph.reshape(graph.transpose(result.outputs(), 2, 0, 1, 3), rows, -1));
				first += rows;
			}
			stage(states.get(i), state);
		}
		return graph.cast(this.graph.joinRows(parts), this.backend.type());
	}

	/** Some rows as {@code [keyHeads, sharing, rows, size]}, in float32. */
	private MlxArray heads(Tensor x, int first, int rows, int keyHeads, int sharing) {
		return this.graph.transpose(this.graph.reshape(this.graph.cast(this.graph.rows(x, first, rows), FLOAT32), rows,
				keyHeads, sharing, -1), 1, 2, 0, 3);
	}

	private MlxArray current(RecurrentState state, ElementType type, int... shape) {
		return (state.current() instanceof MlxBackend.StateArray held) ? held.array() : this.graph.zeros(type, shape);
	}

	private void stage(RecurrentState state, MlxArray array) {
		state.stage(this.backend.newState(this.graph.release(array)));
		this.written.add(array);
	}

}
