package dev.formwork.constraint.confidence;

import java.util.List;

import dev.formwork.support.Internal;

/**
 * Where one scalar stands in a {@link Transcript}. In <code>{"a":1,"b":"x"}</code> the
 * second value's lead-in is <code>,"b":</code>.
 *
 * @param leadIn the offset at which the model chose to write one more member or item
 * @param start the offset of the value, with its opening quote
 * @param end the offset after the value and its closing quote
 * @param listed the values that the schema lists for this place, as JSON; or none
 */
@Internal
public record WrittenValue(int leadIn, int start, int end, Kind kind, List<String> listed) {

	public WrittenValue endingAt(int end) {
		return new WrittenValue(this.leadIn, this.start, end, this.kind, this.listed);
	}

	public enum Kind {

		STRING, NUMBER, LITERAL

	}

}
