package dev.formwork.openai;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

class CustomInputTest {

	@Test
	void theInputIsTheSameHoweverTheArgumentsAreSplit() {
		String arguments = "{ \"input\" :\n\"a\\n\\\"b\\\\ \\u00e9 \\uD83D\\ude00 é: \\\\u\" }";
		for (int size = 1; size <= arguments.length(); size++) {
			CustomInput input = new CustomInput();
			List<String> parts = new ArrayList<>();
			for (int at = 0; at < arguments.length(); at += size) {
				parts.add(input.append(arguments.substring(at, Math.min(at + size, arguments.length()))));
			}
			assertThat(String.join("", parts)).isEqualTo("a\n\"b\\ é 😀 é: \\u");
			assertThat(parts).allMatch(StandardCharsets.UTF_8.newEncoder()::canEncode);
		}
	}

}
