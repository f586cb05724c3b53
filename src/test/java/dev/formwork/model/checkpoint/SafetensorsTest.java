package dev.formwork.model.checkpoint;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

import dev.formwork.model.ModelException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.MissingNode;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

class SafetensorsTest {

	private static final int DATA_BYTES = 1024;

	@TempDir
	Path folder;

	@ParameterizedTest
	@CsvSource(delimiter = '→', textBlock = """
			{"weight_map" → it is not JSON
			[]            → it is not a JSON object
			""")
	void aDamagedIndexIsNamed(String index, String complaint) throws IOException {
		Files.writeString(this.folder.resolve("model.safetensors.index.json"), index);
		assertThatExceptionOfType(ModelException.class).isThrownBy(() -> open("model-1.safetensors", "{}"))
			.withMessageContaining("index.json is damaged: " + complaint);
	}

	@ParameterizedTest
	@CsvSource(delimiter = '→', textBlock = """
			[1]                                                           → its header is not a JSON object
			{"a":{"dtype":"F32","shape":[1.5],"data_offsets":[0,4]}}      → entry for a is malformed
			{"a":{"dtype":"F32","shape":[1],"data_offsets":["0",4]}}      → entry for a is malformed
			{"a":{"dtype":"F32","shape":[1],"data_offsets":[0,1e400]}}    → entry for a is malformed
			{"a":{"dtype":"F32","shape":[4294967297],"data_offsets":[0,4]}} → entry for a is malformed
			""")
	void aDamagedHeaderIsRefused(String header, String complaint) {
		assertThatExceptionOfType(ModelException.class).isThrownBy(() -> open("model.safetensors", header))
			.withMessageContaining(complaint);
	}

	@Test
	void aHeaderCannotFillTheHeap() {
		assertThatExceptionOfType(ModelException.class)
			.isThrownBy(() -> open("model.safetensors", "{\"a\":[" + "{},".repeat(2_000_000) + "{}]}"))
			.withMessageContaining("its header is too large");
	}

	@Test
	void aLongNameCannotOverflowTheStack() throws IOException {
		try (Checkpoint checkpoint = open("model.safetensors",
				"{\"" + "model.".repeat(8000) + "a\":{\"dtype\":\"F32\",\"shape\":[1],\"data_offsets\":[0,4]}}")) {
			assertThat(checkpoint.unused()).containsExactly("a");
		}
	}

	private Checkpoint open(String name, String header) throws IOException {
		Files.write(this.folder.resolve(name), file(header.getBytes(StandardCharsets.UTF_8)));
		return open(this.folder);
	}

	static Checkpoint open(Path folder) {
		return new Checkpoint(folder, new ModelConfig(MissingNode.getInstance(), MissingNode.getInstance()));
	}

	/** A header, with its length before it and some data after it. */
	static byte[] file(byte[] header) {
		return ByteBuffer.allocate(Long.BYTES + header.length + DATA_BYTES)
			.order(ByteOrder.LITTLE_ENDIAN)
			.putLong(header.length)
			.put(header)
			.array();
	}

}
