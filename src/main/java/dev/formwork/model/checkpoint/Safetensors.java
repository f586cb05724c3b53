package dev.formwork.model.checkpoint;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

import dev.formwork.model.ModelException;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * Maps a folder's safetensors files into memory. A file is the length of a header, that
 * header in JSON, and the tensors' bytes.
 */
final class Safetensors {

	private static final String SINGLE_FILE = "model.safetensors";

	private static final String INDEX = "model.safetensors.index.json";

	/** The format's own limit. */
	private static final long MAX_HEADER_BYTES = 100_000_000;

	/** The types that can be read. Tensors of others are an error only when asked for. */
	private static final Map<String, Integer> ELEMENT_BYTES = Map.of("BF16", 2, "F16", 2, "F32", 4, "U32", 4);

	/**
	 * A tensor takes about 14 tokens, so this is far more than any model needs. A header
	 * of the greatest length could otherwise fill gigabytes as a tree.
	 */
	private static final int MAX_JSON_TOKENS = 2_000_000;

	private static final JsonMapper JSON = new JsonMapper(JsonFactory.builder()
		.streamReadConstraints(StreamReadConstraints.builder().maxTokenCount(MAX_JSON_TOKENS).build())
		.build());

	private Safetensors() {
	}

	/** The tensors by name, which stay mapped as long as the arena lives. */
	static Map<String, StoredTensor> map(Path folder, Arena arena) {
		Map<String, StoredTensor> tensors = new LinkedHashMap<>();
		try {
			for (Path file : files(folder)) {
				try (FileChannel channel = FileChannel.open(file)) {
					read(file, channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size(), arena), tensors);
				}
			}
		}
		catch (IOException ex) {
			throw new ModelException("The weights in " + folder + " cannot be read: " + ex, ex);
		}
		return tensors;
	}

	private static List<Path> files(Path folder) throws IOException {
		if (Files.exists(folder.resolve(SINGLE_FILE))) {
			return List.of(folder.resolve(SINGLE_FILE));
		}
		List<String> present;
		try (Stream<Path> entries = Files.list(folder)) {
			present = entries.filter(Files::isRegularFile)
				.map((file) -> file.getFileName().toString())
				.sorted()
				.toList();
		}
		List<String> shards = present.stream().filter((name) -> name.matches("model.*\\.safetensors")).toList();
		List<String> indexed = present.contains(INDEX) ? indexedFiles(folder) : List.of();
		// Some converted checkpoints still carry the index of their source's shards.
		boolean indexIsStale = !shards.isEmpty() && indexed.stream().noneMatch(present::contains);
		List<String> names = (indexed.isEmpty() || indexIsStale) ? shards : indexed;
		if (names.isEmpty()) {
			throw new ModelException(folder + " has no " + SINGLE_FILE + " and no shards of one."
					+ " Weights in GGUF, ONNX or PyTorch's .bin format are not supported");
		}
		for (String name : names) {
			if (!present.contains(name)) {
				throw new ModelException(INDEX + " names " + name + ", which is not in " + folder);
			}
		}
		return names.stream().map(folder::resolve).toList();
	}

	private static List<String> indexedFiles(Path folder) {
		Path index = folder.resolve(INDEX);
		return readObject(index, "it", () -> JSON.readTree(index)).path("weight_map")
			.valueStream()
			.map((name) -> name.asString(""))
			.distinct()
			.toList();
	}

	private static void read(Path file, MemorySegment content, Map<String, StoredTensor> tensors) {
		long headerBytes = (content.byteSize() >= Long.BYTES) ? content.get(ValueLayout.JAVA_LONG_UNALIGNED, 0) : -1;
		if (headerBytes <= 0 || headerBytes > Math.min(MAX_HEADER_BYTES, content.byteSize() - Long.BYTES)) {
			throw damaged(file, "it does not start with a whole safetensors header");
		}
		JsonNode header = readObject(file, "its header",
				() -> JSON.readTree(content.asSlice(Long.BYTES, headerBytes).toArray(ValueLayout.JAVA_BYTE)));
		MemorySegment data = content.asSlice(Long.BYTES + headerBytes);
		for (Map.Entry<String, JsonNode> entry : header.properties()) {
			if (!entry.getKey().equals("__metadata__")) {
				tensors.put(entry.getKey(), tensor(file, entry.getKey(), entry.getValue(), data));
			}
		}
	}

	private static JsonNode readObject(Path file, String subject, Supplier<JsonNode> parser) {
		try {
			JsonNode json = parser.get();
			if (!json.isObject()) {
				throw damaged(file, subject + " is not a JSON object");
			}
			return json;
		}
		catch (StreamConstraintsException ex) {
			throw damaged(file, subject + " is too large or too deep");
		}
		catch (JacksonException ex) {
			throw damaged(file, subject + " is not JSON");
		}
	}

	private static StoredTensor tensor(Path file, String name, JsonNode entry, MemorySegment data) {
		long start = entry.path("data_offsets").path(0).longValue(-1);
		long end = entry.path("data_offsets").path(1).longValue(-1);
		List<Integer> shape = new ArrayList<>();
		entry.path("shape").forEach((size) -> shape.add(size.intValue(-1)));
		if (start < 0 || end < start || shape.stream().anyMatch((size) -> size < 0)) {
			throw damaged(file, "the header's entry for " + name + " is malformed");
		}
		if (end > data.byteSize()) {
			throw damaged(file, "it ends before " + name + " does");
		}
		String dtype = entry.path("dtype").asString("");
		Integer elementBytes = ELEMENT_BYTES.get(dtype);
		// A product of doubles is exact for any real file, and cannot wrap around.
		double elements = shape.stream().mapToDouble(Integer::doubleValue).reduce(1, (a, b) -> a * b);
		if (elementBytes != null && elements * elementBytes != (double) (end - start)) {
			throw damaged(file, name + " has " + (end - start) + " bytes, which is not " + shape + " of " + dtype);
		}
		return new StoredTensor(name, dtype, List.copyOf(shape), data.asSlice(start, end - start));
	}

	private static ModelException damaged(Path file, String reason) {
		return new ModelException(file + " is damaged: " + reason + ". Download or copy it again");
	}

}
