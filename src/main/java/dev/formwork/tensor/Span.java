package dev.formwork.tensor;

/**
 * One sequence's part in a ragged batch. A list of spans divides a tensor's rows among
 * sequences, in order.
 *
 * @param position the position in its sequence of the span's first row
 * @param rows at least one
 */
public record Span(int position, int rows) {

	/** The position that follows the span's last row. */
	public int end() {
		return this.position + this.rows;
	}

}
