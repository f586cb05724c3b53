package dev.formwork.text;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Random;

import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

class Utf8DecoderTest {

	@Test
	void holdsACharacterBackUntilItIsWhole() {
		byte[] bytes = "a😀".getBytes(StandardCharsets.UTF_8);
		Utf8Decoder decoder = new Utf8Decoder();
		assertThat(decoder.append(Arrays.copyOf(bytes, 4))).isEqualTo("a");
		assertThat(decoder.append(new byte[] { bytes[4] })).isEqualTo("😀");
		assertThat(decoder.finish()).isEmpty();
	}

	@Test
	void aCutCharacterEndsAsOneReplacement() {
		Utf8Decoder decoder = new Utf8Decoder();
		assertThat(decoder.append(new byte[] { (byte) 0xF0, (byte) 0x9F })).isEmpty();
		assertThat(decoder.finish()).isEqualTo("\uFFFD");
		assertThat(decoder.append(new byte[] { 'a' })).isEqualTo("a");
	}

	@Test
	void piecesJoinToTheSameTextHoweverTheBytesAreCut() {
		byte[] alphabet = "aé€😀\uD7FF".getBytes(StandardCharsets.UTF_8);
		Random random = new Random(1);
		for (int round = 0; round < 5000; round++) {
			byte[] bytes = new byte[random.nextInt(16)];
			for (int i = 0, at = 0; i < bytes.length; i++) {
				at = (random.nextInt(4) == 0) ? random.nextInt(alphabet.length) : (at + 1) % alphabet.length;
				bytes[i] = alphabet[at];
			}
			Utf8Decoder decoder = new Utf8Decoder();
			StringBuilder joined = new StringBuilder();
			for (int from = 0, to; from < bytes.length; from = to) {
				to = Math.min(bytes.length, from + random.nextInt(4));
				String piece = decoder.append(Arrays.copyOfRange(bytes, from, to));
				assertThat(StandardCharsets.UTF_8.newEncoder().canEncode(piece)).isTrue();
				joined.append(piece);
			}
			assertThat(joined + decoder.finish()).isEqualTo(new String(bytes, StandardCharsets.UTF_8));
		}
	}

}
