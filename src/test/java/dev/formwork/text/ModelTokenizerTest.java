package dev.formwork.text;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import java.util.Random;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

class ModelTokenizerTest {

	@TempDir
	Path folder;

	@Test
	void byteLevelTokensHaveTheirBytes() throws IOException {
		Vocabulary vocabulary = TokenizerFiles.vocabulary(TinyTokenizers.byteLevel(this.folder));
		for (int value = 0; value < 256; value++) {
			assertThat(vocabulary.bytes(value)).containsExactly(value);
		}
		assertThat(text(vocabulary, 257, 258, 262)).isEqualTo(" hié<think>");
		assertThat(vocabulary.bytes(259)).containsExactly(0xF0, 0x9F);
		assertThat(List.of(260, 261, 264, 999)).noneMatch(vocabulary::isText);
	}

	@Test
	void byteFallbackTokensHaveTheirBytes() throws IOException {
		Vocabulary vocabulary = TokenizerFiles.vocabulary(TinyTokenizers.byteFallback(this.folder));
		assertThat(vocabulary.bytes(3 + 0xE2)).containsExactly(0xE2);
		assertThat(text(vocabulary, 0, 1, 2, 263)).isEqualTo(" hi");
	}

	@Test
	void endTokensComeFromEverySource() throws IOException {
		TinyTokenizers.byteLevel(this.folder);
		Files.writeString(this.folder.resolve("generation_config.json"), "{\"eos_token_id\": [260, 5000]}");
		Files.writeString(this.folder.resolve("config.json"),
				"\uFEFF{\"eos_token_id\": 263,\r\n\"text_config\": {\"eos_token_id\": 7}}");
		assertThat(TokenizerFiles.vocabulary(this.folder).endTokens()).containsExactly(7, 260, 261, 263);
	}

	@ParameterizedTest
	@ValueSource(booleans = { true, false })
	void tokensSpellExactlyTheText(boolean byteLevel) throws IOException {
		ModelTokenizer tokenizer = TokenizerFiles
			.load(byteLevel ? TinyTokenizers.byteLevel(this.folder) : TinyTokenizers.byteFallback(this.folder));
		List<String> parts = List.of("hi", " ", "\n", "e\u0301", "😀", "▁", "<s>", "</s>", "<|im_end|>", "<|pad|>",
				"<think>", "<0x41>", "\0");
		Random random = new Random(2);
		for (int round = 0; round < 1000; round++) {
			String text = String.join("",
					random.ints(random.nextInt(12), 0, parts.size()).mapToObj(parts::get).toList());
			int[] tokens = tokenizer.encode(text);
			assertThat(text(tokenizer.vocabulary(), tokens)).isEqualTo(text);
		}
		assertThat(tokenizer.encode("hi hi")).hasSize(2);
		assertThat(tokenizer.encode(" hi".repeat(2000))).hasSize(2000);
	}

	@Test
	void aLoneSurrogateHarmsNoOtherCharacter() throws IOException {
		ModelTokenizer tokenizer = TokenizerFiles.load(TinyTokenizers.byteLevel(this.folder));
		assertThat(text(tokenizer.vocabulary(), tokenizer.encode("😀\uD83D😀"))).isEqualTo("😀\uFFFD😀");
		assertThat(text(tokenizer.vocabulary(), asMarkup(tokenizer, "😀\uDE00"))).isEqualTo("😀\uFFFD");
	}

	@Test
	void markersCountOnlyWhereTheyAreAllMarkup() throws IOException {
		ModelTokenizer tokenizer = TokenizerFiles.load(TinyTokenizers.byteLevel(this.folder));
		BitSet markup = new BitSet();
		markup.set(0, 14);
		int[] tokens = tokenizer.encodePrompt("<|im_start|><|im_end|><think>   ", markup, 100);
		assertThat(tokens).startsWith(260).endsWith(265).doesNotContain(261, 262);
		assertThat(text(tokenizer.vocabulary(), tokens)).isEqualTo("<|im_end|><think>   ");
		assertThat(tokenizer.addedToken("<think>")).hasValue(262);
	}

	@Test
	void promptsAreNormalisedAndStripped() throws IOException {
		ModelTokenizer tokenizer = TokenizerFiles.load(TinyTokenizers.byteLevel(this.folder));
		assertThat(asMarkup(tokenizer, "e\u0301 <|pad|>\n hi<think>")).containsExactly(258, 263, 256, 262);
	}

	@Test
	void onlyTheStartOfAPromptGetsASpace() throws IOException {
		ModelTokenizer tokenizer = TokenizerFiles.load(TinyTokenizers.byteFallback(this.folder));
		assertThat(asMarkup(tokenizer, "hi</s>hi")).containsExactly(263, 2, 262);
	}

	@Test
	void chunksLeaveNoTraceInALongPrompt() throws IOException {
		ModelTokenizer tokenizer = TokenizerFiles.load(TinyTokenizers.byteFallback(this.folder));
		assertThat(asMarkup(tokenizer, "hi" + " hi".repeat(99_999))).hasSize(100_000).containsOnly(263);
		String unbroken = "h" + "😀".repeat(100_000);
		assertThat(text(tokenizer.vocabulary(), asMarkup(tokenizer, unbroken))).isEqualTo(" " + unbroken);
	}

	@Test
	void aPromptFarPastTheLimitIsNotTokenizedToItsEnd() throws IOException {
		ModelTokenizer tokenizer = TokenizerFiles.load(TinyTokenizers.byteLevel(this.folder));
		assertThat(tokenizer.encodePrompt(" hi".repeat(1_000_000), new BitSet(), 50_000)).hasSizeBetween(50_001,
				100_000);
		assertThat(tokenizer.encodePrompt(" hi".repeat(50_000), new BitSet(), 50_000)).hasSize(50_000);
	}

	@Test
	void mergesCannotBuildAControlToken() throws IOException {
		ModelTokenizer tokenizer = TokenizerFiles.load(TinyTokenizers.byteFallback(this.folder));
		assertThat(tokenizer.encodePrompt("<s>", new BitSet(), 100)).containsExactly(259, 264, 265, 266);
	}

	@Test
	void djlIsKeptOffTheNetwork() throws IOException {
		TokenizerFiles.load(TinyTokenizers.byteLevel(this.folder));
		assertThat(ai.djl.util.Utils.isOfflineMode()).isTrue();
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', textBlock = """
			{"model":                                                                | not valid JSON
			[]                                                                       | does not hold a JSON object
			{"model": {"type": "WordPiece", "vocab": {"a": 0}}}                      | cannot spell every text
			{"model": {"byte_fallback": true}}                                       | no model.vocab
			{"model": {"byte_fallback": true, "vocab": {"a": 2000000000}}}           | no usable id
			{"model": {"byte_fallback": true, "type": "Nonesuch", "vocab": {"a": 0}}} | cannot be loaded
			""")
	void aBadFileIsNamed(String content, String complaint) throws IOException {
		Files.writeString(this.folder.resolve("tokenizer.json"), content);
		assertThatIllegalArgumentException().isThrownBy(() -> TokenizerFiles.load(this.folder))
			.withMessageContainingAll("tokenizer.json", complaint);
	}

	private static int[] asMarkup(ModelTokenizer tokenizer, String prompt) {
		BitSet markup = new BitSet();
		markup.set(0, prompt.length());
		return tokenizer.encodePrompt(prompt, markup, Integer.MAX_VALUE);
	}

	private static String text(Vocabulary vocabulary, int... tokens) {
		ByteArrayOutputStream bytes = new ByteArrayOutputStream();
		for (int token : tokens) {
			bytes.writeBytes(vocabulary.bytes(token));
		}
		return bytes.toString(StandardCharsets.UTF_8);
	}

}
