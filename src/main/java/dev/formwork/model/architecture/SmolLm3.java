package dev.formwork.model.architecture;

/** Llama with no rotary embedding in some layers, by default every fourth. */
final class SmolLm3 extends Llama {

	SmolLm3(Modules modules) {
		super(modules);
	}

	/** Despite its name, {@code no_rope_layers} has a 1 for each layer that has one. */
	@Override
	boolean hasRope(int layer) {
		return this.config.has("no_rope_layers") ? this.config.numbers("no_rope_layers", this.layerCount)[layer] != 0
				: (layer + 1) % this.config.size("no_rope_layer_interval", 4) != 0;
	}

	@Override
	boolean slidesByDefault(int layer) {
		return this.config.flag("use_sliding_window", false) && !hasRope(layer);
	}

}
