package dev.formwork.testing;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.IntStream;

import dev.formwork.text.Tokenizer;
import dev.formwork.text.Vocabulary;

/**
 * A small vocabulary with the awkward parts of real ones: tokens that span JSON's
 * punctuation or split a character, several end tokens, and markers with and without
 * text. Ids 0 to 255 are the bytes. It always takes the longest token.
 */
public final class ScriptedTokenizer implements Tokenizer {

	public static final List<String> ENDS = List.of("<|im_end|>", "<|endoftext|>", "<|eot_id|>");

	private static final List<String> CONTROLS = List.of("<|im_start|>", "<|python_tag|>", "[TOOL_CALLS]", "[ARGS]",
			"<|tool_call>", "<tool_call|>", "<|\"|>", "<|channel>", "<channel|>", "<|tool_call|>", "<|start|>",
			"<|end|>", "<|channel|>", "<|constrain|>", "<|message|>", "<|tool_call_start|>", "<|tool_call_end|>");

	private static final List<String> TEXT_MARKERS = List.of("<think>", "</think>", "<tool_call>", "</tool_call>");

	private static final List<String> PIECES = List.of("{\"", " {\"", "\":", "\":\"", " \"", "\",", "\",\"", "\"}",
			"\"}}", "\"}}\n", "}}", "}}\n", "},", "[\"", "\"]", "]}", ",}", ",]", " [", "\n\n", "  ", "    ", "\n  ",
			"\"\"", "00", "name", "city", "values", "story", "arguments", "parameters", "weather", "get", "thought",
			"Paris", "Oslo", "Ada", "true", "false", "null", " the", " and", " word", " more", "Hello", " world", "é",
			"say \"", "a\\b", "\":\"/", "</", ">\n", ">(", "parameter", "function", "=\"", "='", "')", "\")]", "'s");

	private final List<byte[]> spellings = new ArrayList<>();

	private final int firstAdded;

	private final Vocabulary vocabulary;

	public ScriptedTokenizer() {
		IntStream.range(0, 256).forEach((value) -> this.spellings.add(new byte[] { (byte) value }));
		PIECES.forEach((piece) -> this.spellings.add(utf8(piece)));
		this.spellings.add(Arrays.copyOf(utf8("😀"), 2));
		// Filler, so that a structural mask is a small part of the vocabulary.
		IntStream.range(0, 200).forEach((i) -> this.spellings.add(utf8("zq" + i)));
		this.firstAdded = this.spellings.size();
		TEXT_MARKERS.forEach((marker) -> this.spellings.add(utf8(marker)));
		int firstControl = this.spellings.size();
		CONTROLS.forEach((control) -> this.spellings.add(utf8(control)));
		ENDS.forEach((end) -> this.spellings.add(utf8(end)));
		byte[][] bytes = this.spellings.toArray(byte[][]::new);
		Arrays.fill(bytes, firstControl, bytes.length, new byte[0]);
		this.vocabulary = new Vocabulary(bytes, ENDS.stream().mapToInt(this::id).toArray());
	}

	public static byte[] utf8(String text) {
		return text.getBytes(StandardCharsets.UTF_8);
	}

	public int id(String spelling) {
		byte[] wanted = utf8(spelling);
		return IntStream.range(0, this.spellings.size())
			.filter((token) -> Arrays.equals(this.spellings.get(token), wanted))
			.findFirst()
			.orElseThrow();
	}

	/** As a script spells the token, control tokens too. */
	byte[] spelling(int token) {
		return this.spellings.get(token);
	}

	@Override
	public Vocabulary vocabulary() {
		return this.vocabulary;
	}

	@Override
	public int[] encode(String text) {
		return encode(text, this.firstAdded);
	}

	int[] encodeWithControls(String text) {
		return encode(text, this.spellings.size());
	}

	private int[] encode(String text, int tokenCount) {
		byte[] bytes = utf8(text);
		IntStream.Builder tokens = IntStream.builder();
		for (int at = 0; at < bytes.length;) {
			int best = bytes[at] & 0xFF;
			for (int token = 256; token < tokenCount; token++) {
				if (startsWith(bytes, at, spelling(token)) && spelling(token).length > spelling(best).length) {
					best = token;
				}
			}
			tokens.add(best);
			at += spelling(best).length;
		}
		return tokens.build().toArray();
	}

	static boolean startsWith(byte[] text, int at, byte[] prefix) {
		return prefix.length > 0 && at + prefix.length <= text.length && text[at] == prefix[0]
				&& Arrays.equals(text, at, at + prefix.length, prefix, 0, prefix.length);
	}

	@Override
	public OptionalInt addedToken(String spelling) {
		boolean added = TEXT_MARKERS.contains(spelling) || CONTROLS.contains(spelling) || ENDS.contains(spelling);
		return added ? OptionalInt.of(id(spelling)) : OptionalInt.empty();
	}

}
