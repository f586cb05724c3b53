package dev.formwork.tensor.mlx;

import dev.formwork.tensor.DeltaRule;

/**
 * The {@link DeltaRule} for a run of one sequence's tokens, as a few matrix products in
 * place of a loop over the tokens.
 * <p>
 * Token {@code t} adds {@code transpose(key[t]) * delta[t]} to the state. Its delta
 * depends on the state at the chunk's start and on the chunk's earlier deltas, so all the
 * deltas are the solution of one triangular system. The outputs and the last state follow
 * from them.
 * <p>
 * Every array is {@code [keyHeads, sharing, tokens, size]} in float32. Queries and keys
 * have 1 for {@code sharing}, and decays and strengths have 1 for {@code size}.
 *
 * @param logDecays the logarithm of what each token multiplies the state by
 */
record DeltaChunk(Graph graph, MlxConstants constants, DeltaRule rule, int tokens, MlxArray queries, MlxArray keys,
		MlxArray values, MlxArray logDecays, MlxArray strengths) {

	static final int MAX_TOKENS = 64;

	Result run(MlxArray state) {
		return (this.tokens == 1) ? runOne(state) : runMany(state);
	}

	private Result runOne(MlxArray state) {
		Graph graph = this.graph;
		MlxArray decayed = graph.multiply(state, graph.exp(this.logDecays));
		MlxArray delta = graph.multiply(graph.subtract(this.values, graph.matmul(this.keys, decayed)), this.strengths);
		MlxArray next = graph.add(decayed, graph.multiply(transposed(this.keys), delta));
		return new Result(graph.matmul(this.queries, next), next);
	}

	private Result runMany(MlxArray state) {
		Graph graph = this.graph;
		MlxArray lower = mask(Mask.LOWER);
		// What is left of the starting state at each token, and of token s's delta at
		// token t. The logarithms are summed between s and t, since a difference of two
		// running sums would lose precision.
		MlxArray fromStart = graph.exp(graph.matmul(lower, this.logDecays));
		MlxArray between = graph.multiply(lower,
				graph.exp(graph.matmul(lower, graph.multiply(this.logDecays, mask(Mask.STRICTLY_LOWER)))));
		MlxArray keyColumns = transposed(this.keys);
		MlxArray overlaps = graph.multiply(graph.multiply(graph.matmul(this.keys, keyColumns), between),
				this.strengths);
		MlxArray errors = graph.subtract(this.values, graph.multiply(fromStart, graph.matmul(this.keys, state)));
		MlxArray deltas = graph.matmul(inverse(overlaps), graph.multiply(errors, this.strengths));
		MlxArray outputs = graph.add(graph.multiply(fromStart, graph.matmul(this.queries, state)),
				graph.matmul(graph.multiply(graph.matmul(this.queries, keyColumns), between), deltas));
		return new Result(outputs, graph.add(graph.multiply(lastRow(fromStart, 1), state),
				graph.matmul(graph.multiply(keyColumns, lastRow(between, this.tokens)), deltas)));
	}

	/**
	 * The inverse of the identity plus the part of {@code overlaps} below the diagonal.
	 * It inverts diagonal blocks of 2, 4, 8 and more rows, each from the two halves
	 * before. A power series would take as many products, but its terms grow past 10^17
	 * when a prompt repeats one token, and then cancel.
	 */
	private MlxArray inverse(MlxArray overlaps) {
		Graph graph = this.graph;
		MlxArray inverse = graph.subtract(mask(Mask.DIAGONAL), graph.multiply(overlaps, mask(Mask.corners(1))));
		for (int half = 2; half < this.tokens; half *= 2) {
			MlxArray corners = graph.multiply(overlaps, mask(Mask.corners(half)));
			inverse = graph.subtract(inverse, graph.matmul(graph.matmul(inverse, corners), inverse));
		}
		return inverse;
	}

	private MlxArray mask(Mask mask) {
		return this.graph.slice(this.constants.floats(mask, (i) -> mask.hasOne(i / MAX_TOKENS, i % MAX_TOKENS) ? 1 : 0,
				MAX_TOKENS, MAX_TOKENS), new int[2], new int[] { this.tokens, this.tokens });
	}

	private MlxArray lastRow(MlxArray x, int columns) {
		return this.graph.slice(x, new int[] { 0, 0, this.tokens - 1, 0 },
				new int[] { this.rule.keyHeads(), this.rule.sharing(), this.tokens, columns });
	}

	private MlxArray transposed(MlxArray x) {
		return this.graph.transpose(x, 0, 1, 3, 2);
	}

	record Result(MlxArray outputs, MlxArray state) {
	}

	/**
	 * A square of ones and zeros. It has a one on or below the diagonal wherever {@code
	 * row ^ column} is in a range.
	 */
	private record Mask(int from, int to) {

		static final Mask DIAGONAL = new Mask(0, 1);

		static final Mask LOWER = new Mask(0, MAX_TOKENS);

		static final Mask STRICTLY_LOWER = new Mask(1, MAX_TOKENS);

		/** The lower left quarter of each diagonal block of {@code 2 * half} rows. */
		static Mask corners(int half) {
			return new Mask(half, 2 * half);
		}

		boolean hasOne(int row, int column) {
			return column <= row && (row ^ column) >= this.from && (row ^ column) < this.to;
		}

	}

}
