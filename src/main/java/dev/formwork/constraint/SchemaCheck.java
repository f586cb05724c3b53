package dev.formwork.constraint;

import java.util.List;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.formwork.schema.Relaxation;
import org.jspecify.annotations.Nullable;

/**
 * What a grammar makes of a schema.
 *
 * @param results one for each text, in order
 */
public record SchemaCheck(List<Relaxation> relaxed, List<Result> results, List<String> samples) {

	/**
	 * Whether a model could write a text, and if not, why.
	 *
	 * @param offset the code points before the one that is refused; the text's length if
	 * it ends too early
	 * @param pointer the place in the text
	 */
	@JsonInclude(JsonInclude.Include.NON_NULL)
	public record Result(boolean accepted, @Nullable Integer offset, @Nullable String pointer,
			@Nullable String expected) {

		static final Result ACCEPTED = new Result(true, null, null, null);

	}

}
