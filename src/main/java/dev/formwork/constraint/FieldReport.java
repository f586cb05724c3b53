package dev.formwork.constraint;

import java.util.List;

import com.fasterxml.jackson.annotation.JsonInclude;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * What is known about one scalar of an answer, or of a call's arguments.
 *
 * @param call the index of the call; null in an answer
 * @param confidence estimates the chance that the value is right; null if the server
 * wrote the value, and not the model
 * @param source null if the value stands in no message
 * @param alternatives the likeliest first; null unless the schema lists the values
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record FieldReport(@Nullable Integer call, String pointer,
		@JsonInclude(JsonInclude.Include.ALWAYS) @Nullable Double confidence, @Nullable Source source,
		@Nullable List<Alternative> alternatives) {

	/**
	 * A place in the text of one of the request's messages, in code points.
	 *
	 * @param end is exclusive
	 */
	public record Source(int message, int start, int end) {
	}

	/** A value that the schema lists, and the chance that it is the right one. */
	public record Alternative(JsonNode value, double probability) {
	}

}
