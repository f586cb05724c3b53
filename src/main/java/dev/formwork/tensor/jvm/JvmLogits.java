package dev.formwork.tensor.jvm;

import java.util.BitSet;
import java.util.Objects;

import dev.formwork.tensor.Logits;
import org.jspecify.annotations.Nullable;

/**
 * Defers the product with the output head, the largest of a pass, until the caller says
 * which tokens the mask allows. If those are few, only the bands of the head that hold
 * them are computed.
 */
final class JvmLogits implements Logits {

	private final JvmScope scope;

	private final MatrixProduct product;

	private final JvmTensor x;

	private final PanelMatrix head;

	JvmLogits(JvmScope scope, MatrixProduct product, JvmTensor x, PanelMatrix head) {
		this.scope = scope;
		this.product = product;
		this.x = x;
		this.head = head;
	}

	@Override
	public void read(int[] @Nullable [] wanted, float[][] destinations) {
		int bands = Math.ceilDiv(this.head.rows(), MatrixProduct.bandRows(this.head));
		BitSet wideRows = new BitSet();
		for (int row = 0; row < this.x.rows(); row++) {
			int[] ids = wanted[row];
			BitSet needed = (ids != null) ? bandsOf(ids) : null;
			// Rows that need much of the head do better to share one pass over all of it.
			if (needed == null || needed.cardinality() > bands / 4) {
				wideRows.set(row);
			}
			else {
				readBands(row, needed, destinations[row]);
			}
		}
		if (!wideRows.isEmpty()) {
			readAll(wideRows.stream().toArray(), destinations);
		}
	}

	private BitSet bandsOf(int[] ids) {
		int shift = Integer.numberOfTrailingZeros(MatrixProduct.bandRows(this.head));
		BitSet bands = new BitSet();
		for (int id : ids) {
			bands.set(Objects.checkIndex(id, this.head.rows()) >> shift);
		}
		return bands;
	}

	private void readBands(int row, BitSet bands, float[] destination) {
		JvmTensor scores = this.scope.allocate(1, this.head.rows());
		this.product.multiply(this.scope.selectRows(this.x, new int[] { row }), this.head, bands, scores);
		int bandRows = MatrixProduct.bandRows(this.head);
		for (int band = bands.nextSetBit(0); band >= 0; band = bands.nextSetBit(band + 1)) {
			int first = band * bandRows;
			System.arraycopy(scores.data(), first, destination, first, Math.min(bandRows, this.head.rows() - first));
		}
		this.scope.keepOnly(this.x);
	}

	private void readAll(int[] rows, float[][] destinations) {
		JvmTensor scores = this.scope.linear(this.scope.selectRows(this.x, rows), this.head);
		for (int i = 0; i < rows.length; i++) {
			System.arraycopy(scores.data(), scores.start(i), destinations[rows[i]], 0, this.head.rows());
		}
	}

}
