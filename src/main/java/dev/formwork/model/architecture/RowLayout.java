package dev.formwork.model.architecture;

import java.util.List;

import dev.formwork.tensor.KvCache;
import dev.formwork.tensor.RecurrentState;
import dev.formwork.tensor.Span;

/**
 * Says which sequence each row of a tensor belongs to during a forward pass.
 *
 * @param spans one for each sequence, in the order of the rows
 * @param sequences for each span, its sequence's cache
 */
record RowLayout(List<Span> spans, List<SequenceCache> sequences) {

	List<KvCache> caches(int layer) {
		return this.sequences.stream().map((sequence) -> sequence.keysAndValues(layer)).toList();
	}

	/**
	 * @param index which of the layer's states
	 */
	List<RecurrentState> states(int layer, int index) {
		return this.sequences.stream().map((sequence) -> sequence.state(layer, index)).toList();
	}

}
