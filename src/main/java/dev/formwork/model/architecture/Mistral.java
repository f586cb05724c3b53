package dev.formwork.model.architecture;

/** Llama with a sliding window in every layer, if the config gives its size. */
final class Mistral extends Llama {

	Mistral(Modules modules) {
		super(modules);
	}

	@Override
	boolean slidesByDefault(int layer) {
		return true;
	}

}
