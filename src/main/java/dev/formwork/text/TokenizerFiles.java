package dev.formwork.text;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.MissingNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Reads a {@code tokenizer.json} and the settings beside it. A file that is missing or
 * damaged causes an {@link IllegalArgumentException} that names it.
 */
public final class TokenizerFiles {

	/**
	 * Several times the largest vocabulary in use. It keeps a damaged id from allocating
	 * a huge array.
	 */
	private static final int MAX_TOKENS = 1 << 21;

	private static final Pattern TAG = Pattern.compile("<.+>|\\[.+]");

	private final Path file;

	private final JsonNode definition;

	private final TokenSpelling spelling;

	private final Map<String, Integer> pieces = new HashMap<>();

	private final Map<String, String> namedTokens = new LinkedHashMap<>();

	private final Map<Integer, AddedTokens.AddedToken> addedTokens = new TreeMap<>();

	private TokenizerFiles(Path path) {
		this.file = Files.isDirectory(path) ? path.resolve("tokenizer.json") : path;
		if (!Files.exists(this.file)) {
			throw new IllegalArgumentException(this.file + " is missing. Other tokenizer formats are not read; "
					+ "save_pretrained in transformers converts them.");
		}
		this.definition = readJson(this.file);
		this.spelling = readSpelling();
		readPieces();
		JsonNode settings = readBeside("tokenizer_config.json");
		readNamedTokens(readBeside("special_tokens_map.json"));
		readNamedTokens(settings.path("extra_special_tokens"));
		readNamedTokens(settings);
		this.definition.path("added_tokens").forEach((token) -> addToken(token.path("id").asInt(-1), token));
		settings.path("added_tokens_decoder")
			.forEachEntry((id, token) -> addToken(id.matches("\\d{1,9}") ? Integer.parseInt(id) : -1, token));
	}

	/** Loads the tokenizer of a model's folder, or of a {@code tokenizer.json}. */
	public static ModelTokenizer load(Path path) {
		return new TokenizerFiles(path).toTokenizer();
	}

	/** Loads the vocabulary alone, which needs no native code. */
	public static Vocabulary vocabulary(Path path) {
		return new TokenizerFiles(path).toVocabulary();
	}

	/** The JSON object in one of a model's files, or a missing node without the file. */
	public static JsonNode readJson(Path file) {
		if (!Files.exists(file)) {
			return MissingNode.getInstance();
		}
		try (InputStream in = Files.newInputStream(file)) {
			JsonNode json = JsonMapper.shared().readTree(in);
			if (!json.isObject()) {
				throw new IllegalArgumentException(file + " does not hold a JSON object");
			}
			return json;
		}
		catch (JacksonException ex) {
			throw new IllegalArgumentException(file + " is not valid JSON: " + ex.getOriginalMessage(), ex);
		}
		catch (IOException ex) {
			throw new IllegalArgumentException(file + " cannot be read: " + ex, ex);
		}
	}

	private JsonNode readBeside(String name) {
		return readJson(this.file.resolveSibling(name));
	}

	private TokenSpelling readSpelling() {
		boolean byteLevel = Stream.of("pre_tokenizer", "decoder")
			.anyMatch((stage) -> this.definition.path(stage).findValuesAsString("type").contains("ByteLevel"));
		if (byteLevel) {
			return TokenSpelling.BYTE_LEVEL;
		}
		if (this.definition.path("model").path("byte_fallback").asBoolean(false)) {
			return TokenSpelling.BYTE_FALLBACK;
		}
		throw new IllegalArgumentException(this.file
				+ " describes neither a byte-level nor a byte-fallback vocabulary, so it cannot spell every text");
	}

	private void readPieces() {
		JsonNode vocab = this.definition.path("model").path("vocab");
		if (vocab.isEmpty()) {
			throw new IllegalArgumentException(this.file + " has no model.vocab");
		}
		vocab.forEachEntry((piece, id) -> this.pieces.put(piece, checked(id.asInt(-1), piece)));
		// A unigram model lists [piece, score] pairs in the order of their ids.
		for (int id = 0; vocab.isArray() && id < vocab.size(); id++) {
			this.pieces.put(vocab.path(id).path(0).asString(""), id);
		}
	}

	private void readNamedTokens(JsonNode settings) {
		settings.forEachEntry((name, value) -> {
			JsonNode content = value.isObject() ? value.path("content") : value;
			if (name.endsWith("_token") && content.isString()) {
				this.namedTokens.put(name, content.asString());
			}
		});
	}

	private void addToken(int id, JsonNode token) {
		String content = token.path("content").asString("");
		boolean special = token.path("special").asBoolean(false) || this.namedTokens.containsValue(content);
		// Qwen's <tool_call> is not special, yet it structures the prompt, so it is a
		// marker. Gemma's <table> is in the base vocabulary, so it is ordinary text.
		boolean marker = special || (!this.pieces.containsKey(content) && TAG.matcher(content).matches());
		if (!content.isEmpty()) {
			this.addedTokens.putIfAbsent(checked(id, content), new AddedTokens.AddedToken(id, content, special, marker,
					token.path("lstrip").asBoolean(false), token.path("rstrip").asBoolean(false)));
		}
	}

	private int checked(int id, String token) {
		if (id < 0 || id >= MAX_TOKENS) {
			throw new IllegalArgumentException(this.file + " gives the token '" + token + "' no usable id");
		}
		return id;
	}

	private Vocabulary toVocabulary() {
		int size = 1
				+ Stream.concat(this.pieces.values().stream(), this.addedTokens.keySet().stream()).reduce(0, Math::max);
		byte[] none = {};
		byte[][] bytes = new byte[size][];
		Arrays.fill(bytes, none);
		this.pieces.forEach((piece, id) -> bytes[id] = this.spelling.ofPiece(piece));
		this.addedTokens
			.forEach((id, token) -> bytes[id] = token.special() ? none : this.spelling.ofAddedToken(token.spelling()));
		return new Vocabulary(bytes, endTokens().filter((id) -> id >= 0 && id < size).toArray());
	}

	/** Checkpoints list different ids in each place, and a model may use any of them. */
	private IntStream endTokens() {
		JsonNode config = readBeside("config.json");
		IntStream listed = Stream.of(readBeside("generation_config.json"), config, config.path("text_config"))
			.map((settings) -> settings.path("eos_token_id"))
			.flatMap((ids) -> ids.isArray() ? ids.valueStream() : Stream.of(ids))
			.filter(JsonNode::isInt)
			.mapToInt(JsonNode::intValue);
		String name = this.namedTokens.getOrDefault("eos_token", "");
		IntStream named = this.addedTokens.values()
			.stream()
			.filter((token) -> token.spelling().equals(name))
			.mapToInt(AddedTokens.AddedToken::id);
		return IntStream.concat(listed, IntStream.concat(named, IntStream.of(this.pieces.getOrDefault(name, -1))));
	}

	private ModelTokenizer toTokenizer() {
		return new ModelTokenizer(toVocabulary(), new AddedTokens(this.addedTokens.values()), this.namedTokens,
				startOfText(), this.spelling, new PieceEncoder(Pipeline.of(this.definition), this::toNative));
	}

	/**
	 * Naming a {@code bos_token} is not enough: some models do, and were trained without
	 * it.
	 */
	private String startOfText() {
		return this.definition.path("post_processor")
			.findPath("single")
			.path(0)
			.path("SpecialToken")
			.path("id")
			.asString("");
	}

	/** Leaves out added tokens, truncation, padding and post-processing. */
	private NativeTokenizer toNative(Pipeline pipeline) {
		ObjectNode reduced = JsonMapper.shared().createObjectNode();
		reduced.set("normalizer", pipeline.normalizer());
		reduced.set("pre_tokenizer", pipeline.preTokenizer());
		reduced.set("model", this.definition.path("model"));
		try {
			return new NativeTokenizer(JsonMapper.shared().writeValueAsString(reduced));
		}
		catch (RuntimeException ex) {
			throw new IllegalArgumentException(this.file + " cannot be loaded: " + ex.getMessage(), ex);
		}
	}

}
