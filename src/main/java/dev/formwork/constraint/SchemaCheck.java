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
public record SchemaCheck(List<Relaxation> relaxed, List<Result> results, List<String> samples, List<Note> notes) {

	public SchemaCheck(List<Relaxation> relaxed, List<Result> results, List<String> samples) {
		this(relaxed, results, samples, List.of());
	}

	/**
	 * Something in a schema that its author may want to know of.
	 *
	 * @param pointer into the schema
	 */
	public record Note(String pointer, String detail) {
	}

	/**
	 * Whether the grammar takes a text, and if not, why.
	 *
	 * @param offset the code points before the one that is refused; the text's length if
	 * it ends too early
	 * @param pointer the place in the text
	 * @param valid the validator's verdict, if it was asked
	 * @param keyword one that an invalid text fails
	 * @param message why the text is rejected or invalid
	 */
	@JsonInclude(JsonInclude.Include.NON_NULL)
	public record Result(boolean accepted, @Nullable Integer offset, @Nullable String pointer,
			@Nullable String expected, @Nullable Boolean valid, @Nullable String keyword, @Nullable String message) {

		static final Result ACCEPTED = new Result(true, null, null, null);

		public Result(boolean accepted, @Nullable Integer offset, @Nullable String pointer, @Nullable String expected) {
			this(accepted, offset, pointer, expected, null, null, null);
		}

	}

}
