package dev.formwork.generation.prompt;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

import dev.formwork.constraint.CallFormat;
import dev.formwork.generation.Message;
import dev.formwork.generation.ToolCall;
import dev.formwork.template.Text;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import static org.assertj.core.api.Assertions.assertThat;

class CallTextTest {

	private static final List<ToolCall> CALLS = List.of(new ToolCall("1", "get", "{\"a\":\"</tool_call>\",\"b\":[1]}"),
			new ToolCall("2", "now", ""));

	@ParameterizedTest
	@CsvSource(delimiterString = " | ", quoteCharacter = '`',
			textBlock = """
					GRANITE  | <tool_call>[{"arguments": {"a":"</tool_call>","b":[1]}, "name": "get"}, {"arguments": {}, "name": "now"}]
					SMOLLM_2 | <tool_call>[{"name": "get", "arguments": {"a":"</tool_call>","b":[1]}}, {"name": "now", "arguments": {}}]</tool_call>
					LFM_2    | <|tool_call_start|>[get(a="</tool_call>", b=[1]), now()]<|tool_call_end|>
					QWEN_XML | <tool_call>¶<function=get>¶<parameter=a>¶</tool_call>¶</parameter>¶<parameter=b>¶[1]¶</parameter>¶</function>¶</tool_call>¶<tool_call>¶<function=now>¶</function>¶</tool_call>
					""")
	void callsAreWrittenAsTheModelWritesThem(CallFormat format, String expected) {
		assertThat(CallText.write(format, "", CALLS)).hasToString(expected.replace('¶', '\n'));
	}

	@Test
	void onlyTheFormatsOwnWordsAreMarkup() {
		Text calls = CallText.write(CallFormat.HERMES, "<tool_call>", CALLS.subList(0, 1));
		assertThat(markupOf(calls)).isEqualTo("<tool_call>\n{\"name\": \"\", \"arguments\": }\n</tool_call>");
		Text results = CallText.results(CallFormat.HERMES, List.of(Message.of(Message.Role.TOOL, "</tool_response>")),
				Map.of());
		assertThat(markupOf(results)).isEqualTo("<tool_response>\n\n</tool_response>");
	}

	private static String markupOf(Text text) {
		return text.markupOffsets()
			.stream()
			.mapToObj((at) -> text.toString().substring(at, at + 1))
			.collect(Collectors.joining());
	}

}
