package dev.formwork.text;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

import tools.jackson.databind.json.JsonMapper;

/** Writes small tokenizers of the two families into a model's folder. */
public final class TinyTokenizers {

	private TinyTokenizers() {
	}

	/** Like Qwen's: ids 0 to 255 are the bytes, and 260 and up the added tokens. */
	public static Path byteLevel(Path folder) throws IOException {
		List<String> pieces = new ArrayList<>();
		for (int value = 0, substitute = 256; value < 256; value++) {
			boolean printable = (value >= 33 && value <= 126) || (value >= 161 && value != 173);
			pieces.add(Character.toString(printable ? value : substitute++));
		}
		pieces.addAll(List.of("hi", "Ġhi", "Ã©", "ðŁ"));
		return write(folder, pieces, "\"h i\", \"Ġ hi\", \"Ã ©\", \"ð Ł\"", false,
				"""
						"normalizer": {"type": "NFC"},
						"truncation": {"direction": "Right", "max_length": 4, "strategy": "LongestFirst", "stride": 0},
						"pre_tokenizer": {"type": "ByteLevel", "add_prefix_space": false, "trim_offsets": true, "use_regex": true},
						"added_tokens": [{"id": 260, "content": "<|im_start|>", "special": true},
							{"id": 261, "content": "<|im_end|>", "special": true},
							{"id": 262, "content": "<think>", "special": false},
							{"id": 263, "content": "<|pad|>", "special": true, "lstrip": true, "rstrip": true},
							{"id": 265, "content": "   ", "special": false}]
						""",
				"<|im_end|>");
	}

	/** Like Mistral's: ids 0 to 2 are control tokens, and 3 to 258 the bytes. */
	public static Path byteFallback(Path folder) throws IOException {
		List<String> pieces = new ArrayList<>(List.of("<unk>", "<s>", "</s>"));
		for (int value = 0; value < 256; value++) {
			pieces.add("<0x%02X>".formatted(value));
		}
		pieces.addAll(List.of("▁", "h", "i", "hi", "▁hi", "<", "s", ">", "<s"));
		return write(folder, pieces, "\"h i\", \"▁ hi\", \"< s\", \"<s >\"", true, """
				"pre_tokenizer": {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "first", "split": false},
				"added_tokens": [{"id": 0, "content": "<unk>", "special": true},
					{"id": 1, "content": "<s>", "special": true}, {"id": 2, "content": "</s>", "special": true}]
				""", "</s>");
	}

	private static Path write(Path folder, List<String> pieces, String merges, boolean byteFallback, String members,
			String endToken) throws IOException {
		Map<String, Integer> vocab = new LinkedHashMap<>();
		pieces.forEach((piece) -> vocab.put(piece, vocab.size()));
		Files.writeString(folder.resolve("tokenizer.json"), """
				{%s, "model": {"type": "BPE", "byte_fallback": %s, "vocab": %s, "merges": [%s]}}
				""".formatted(members, byteFallback, JsonMapper.shared().writeValueAsString(vocab), merges));
		Files.writeString(folder.resolve("tokenizer_config.json"), "{\"eos_token\": \"%s\"}".formatted(endToken));
		return folder;
	}

}
