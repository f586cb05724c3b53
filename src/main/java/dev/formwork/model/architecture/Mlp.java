package dev.formwork.model.architecture;

import dev.formwork.tensor.Scope;
import dev.formwork.tensor.Tensor;

/** The part of a layer that works on each token by itself. */
interface Mlp {

	Tensor apply(Scope scope, Tensor x);

}
