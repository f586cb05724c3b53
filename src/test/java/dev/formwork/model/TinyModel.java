package dev.formwork.model;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

import dev.formwork.text.TinyTokenizers;
import tools.jackson.databind.json.JsonMapper;

/**
 * A whole model of one random layer, which loads at once and whose tokens cost next to
 * nothing.
 */
public final class TinyModel {

	static final int WIDTH = 32;

	private TinyModel() {
	}

	public static Path write(Path folder) throws IOException {
		Path model = TinyTokenizers.byteLevel(Files.createDirectories(folder));
		Files.writeString(model.resolve("chat_template.jinja"), "{{ messages[-1].content }}<|im_start|>");
		Files.writeString(model.resolve("config.json"), """
				{"model_type": "mistral", "hidden_size": %1$d, "intermediate_size": %1$d, "num_hidden_layers": 1,
				"num_attention_heads": 2, "num_key_value_heads": 2, "vocab_size": 266, "sliding_window": 16,
				"max_position_embeddings": 4000000, "rms_norm_eps": 1e-6, "tie_word_embeddings": true}"""
			.formatted(WIDTH));
		Map<String, List<Integer>> shapes = new LinkedHashMap<>();
		shapes.put("embed_tokens", List.of(266, WIDTH));
		List.of("norm", "layers.0.input_layernorm", "layers.0.post_attention_layernorm")
			.forEach((name) -> shapes.put(name, List.of(WIDTH)));
		List.of("self_attn.q", "self_attn.k", "self_attn.v", "self_attn.o", "mlp.gate", "mlp.up", "mlp.down")
			.forEach((name) -> shapes.put("layers.0." + name + "_proj", List.of(WIDTH, WIDTH)));
		Map<String, Object> header = new LinkedHashMap<>();
		ByteBuffer data = ByteBuffer.allocate(1 << 17).order(ByteOrder.LITTLE_ENDIAN);
		Random random = new Random(5);
		shapes.forEach((name, shape) -> {
			int start = data.position();
			random.doubles(shape.stream().reduce(1, Math::multiplyExact), -0.5, 0.5)
				.forEach((value) -> data.putFloat((float) value));
			header.put("model." + name + ".weight",
					Map.of("dtype", "F32", "shape", shape, "data_offsets", List.of(start, data.position())));
		});
		byte[] json = JsonMapper.shared().writeValueAsBytes(header);
		try (OutputStream out = Files.newOutputStream(model.resolve("model.safetensors"))) {
			out.write(ByteBuffer.allocate(Long.BYTES).order(ByteOrder.LITTLE_ENDIAN).putLong(json.length).array());
			out.write(json);
			out.write(data.array(), 0, data.position());
		}
		return model;
	}

}
