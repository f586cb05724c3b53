package dev.formwork.model.architecture;

import java.util.ArrayList;
import java.util.List;

import dev.formwork.tensor.KvCache;
import dev.formwork.tensor.Span;

/**
 * Whose rows a tensor holds during a pass.
 *
 * @param sequences for each span, its sequence's caches by layer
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
