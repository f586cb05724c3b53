package dev.formwork.tensor.jvm;

import java.util.List;

import dev.formwork.tensor.ExpertMatrices;

/** Each expert's matrix lies by itself, as any other does. */
record PanelExperts(List<PanelMatrix> matrices) implements ExpertMatrices {

	@Override
	public int rows() {
		return this.matrices.getFirst().rows();
	}

	@Override
	public int columns() {
		return this.matrices.getFirst().columns();
	}

}
