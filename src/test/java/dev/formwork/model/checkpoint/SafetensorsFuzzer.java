package dev.formwork.model.checkpoint;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

import com.code_intelligence.jazzer.junit.DictionaryEntries;
import com.code_intelligence.jazzer.junit.FuzzTest;
import com.code_intelligence.jazzer.junit.Lifecycle;
import dev.formwork.SlowInputs;
import dev.formwork.model.ModelException;
import dev.formwork.tensor.Weights;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.provider.MethodSource;

import static dev.formwork.model.checkpoint.SafetensorsTest.file;

/**
 * An input's first byte says what the rest is: a whole file, a header that is given its
 * length and some data, or the index of the shards.
 */
@ExtendWith(SlowInputs.class)
class SafetensorsFuzzer {

	private static final String DENSE = """
			{"__metadata__":{"format":"pt"},\
			"model.embed_tokens.weight":{"dtype":"BF16","shape":[2,64],"data_offsets":[0,256]},\
			"norm":{"dtype":"F32","shape":[2],"data_offsets":[256,264]},\
			"vision_tower":{"dtype":"I64","shape":[],"data_offsets":[264,272]}}""";

	private static final String QUANTIZED = """
			{"embed_tokens.weight":{"dtype":"U32","shape":[2,8],"data_offsets":[0,64]},\
			"embed_tokens.scales":{"dtype":"F16","shape":[2,2],"data_offsets":[64,72]},\
			"language_model.embed_tokens.biases":{"dtype":"F16","shape":[2,2],"data_offsets":[72,80]}}""";

	private static final String INDEX = """
			{"metadata":{},"weight_map":{"norm":"model-1.safetensors"}}""";

	private static final int COLUMNS = 64;

	@TempDir
	static Path folder;

	static Stream<byte[]> seeds() {
		return Stream.of(seed(0, file(bytes(DENSE))), seed(1, bytes(DENSE)), seed(1, bytes(QUANTIZED)),
				seed(2, bytes(INDEX)));
	}

	@MethodSource("seeds")
	@DictionaryEntries({ "\"dtype\":", "\"shape\":", "\"data_offsets\":", "\"weight_map\":", "\"F32\"", "\"U32\"",
			"\"F16\"", "\"BF16\"", "model.", ".weight", ".scales", ".biases", "null", "true", "[]", "{}", "-1", "0,",
			"1e400", "0.5", "2147483647", "4294967296", "9223372036854775807", "18446744073709551616", "../",
			"\\u0000" })
	@FuzzTest(maxDuration = "10m", lifecycle = Lifecycle.PER_EXECUTION)
	void readsOrRefuses(byte[] input) throws IOException {
		if (input.length == 0) {
			return;
		}
		int kind = Math.floorMod(input[0], 3);
		byte[] rest = Arrays.copyOfRange(input, 1, input.length);
		replace("model-1.safetensors", (kind == 0) ? rest : file((kind == 1) ? rest : bytes(DENSE)));
		replace("model.safetensors.index.json", (kind == 2) ? rest : bytes(INDEX));
		orRefusal(() -> {
			try (Checkpoint checkpoint = SafetensorsTest.open(folder)) {
				for (Runnable use : List.<Runnable>of(checkpoint::floatType, () -> checkpoint.bytes(4),
						() -> checkpoint.vector("norm", 2), () -> readCorners(checkpoint), checkpoint::unused)) {
					orRefusal(use);
				}
			}
		});
	}

	/** Some file systems flush a file that is cut short and written again. */
	private static void replace(String name, byte[] content) throws IOException {
		Files.deleteIfExists(folder.resolve(name));
		Files.write(folder.resolve(name), content);
	}

	/** A matrix that is accepted has all the bytes that its shape promises. */
	private static void readCorners(Checkpoint checkpoint) {
		Weights matrix = checkpoint.matrix("embed_tokens", checkpoint.rows("embed_tokens"), COLUMNS);
		matrix.get(0, 0);
		matrix.get(matrix.rows() - 1, COLUMNS - 1);
		WeightTransfer.copy(List.of(matrix), Rearrangement.NONE, 0, List::size);
	}

	private static void orRefusal(Runnable use) {
		try {
			use.run();
		}
		catch (ModelException refusal) {
			// The one documented way to fail.
		}
	}

	private static byte[] seed(int kind, byte[] content) {
		return ByteBuffer.allocate(1 + content.length).put((byte) kind).put(content).array();
	}

	private static byte[] bytes(String text) {
		return text.getBytes(StandardCharsets.UTF_8);
	}

}
