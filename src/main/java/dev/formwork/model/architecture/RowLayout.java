package dev.formwork.model.architecture;

import java.util.ArrayList;
import java.util.List;

import dev.formwork.tensor.KvCache;
import dev.formwork.tensor.Span;

/**
 * Says which sequence each row of a tensor belongs to during a forward pass.
 *
 * @param spans one for each sequence, in the order of the rows
 * @param sequences for each span, its sequence's KV caches by layer
 */
record RowLayout(List<Span> spans, List<List<KvCache>> sequences) {

	List<KvCache> caches(int layer) {
		List<KvCache> caches = new ArrayList<>(this.sequences.size());
		for (List<KvCache> sequence : this.sequences) {
			caches.add(sequence.get(layer));
		}
		return caches;
	}

}
