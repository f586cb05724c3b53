package dev.formwork.constraint.check;

import java.util.Optional;

import dev.formwork.constraint.Cause;
import dev.formwork.constraint.DocumentValidator;
import dev.formwork.constraint.DocumentValidator.Violation;
import dev.formwork.constraint.SchemaCheck.Result;
import org.jspecify.annotations.Nullable;

import static java.util.Objects.requireNonNullElse;

/** Adds to what the grammar made of a text what the validator makes of it, and why. */
final class Verdicts {

	private final DocumentValidator validator;

	private final Narrowings narrowings;

	Verdicts(DocumentValidator validator, Narrowings narrowings) {
		this.validator = validator;
		this.narrowings = narrowings;
	}

	Result add(String text, Result tried) {
		Optional<Violation> violation = this.validator.check(text);
		if (violation.isEmpty()) {
			return with(tried, true, null, tried.accepted() ? null
					: "Valid, but a model would not write it so: " + this.narrowings.explain(text, tried));
		}
		String stop = requireNonNullElse(tried.pointer(), "");
		Optional<Cause> found = this.validator.causeAt(text, stop)
			.or(() -> stop.isEmpty() ? Optional.empty() : this.validator.causeAt(text, ""));
		if (found.isEmpty()) {
			String complaint = violation.get().message();
			return with(tried, false, null, Character.toUpperCase(complaint.charAt(0)) + complaint.substring(1));
		}
		Cause cause = found.get();
		String place = cause.pointer().equals(stop) ? ""
				: " (at " + (cause.pointer().isEmpty() ? "the root" : cause.pointer()) + ")";
		return with(tried, false, cause.keyword(), CauseInWords.of(cause) + place);
	}

	private static Result with(Result tried, boolean valid, @Nullable String keyword, @Nullable String message) {
		return new Result(tried.accepted(), tried.offset(), tried.pointer(), tried.expected(), valid, keyword, message);
	}

}
