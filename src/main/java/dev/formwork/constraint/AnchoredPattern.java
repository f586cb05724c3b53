package dev.formwork.constraint;

import java.util.regex.PatternSyntaxException;

import dev.formwork.automaton.Patterns;
import dev.formwork.automaton.PcrePattern;
import dev.formwork.automaton.WorkBudget;
import dev.formwork.schema.SchemaException;
import dev.formwork.schema.SchemaException.Kind;
import dev.formwork.schema.SchemaLimits;
import dev.formwork.support.DeepStack;
import dev.formwork.support.Internal;

/**
 * Turns a regular expression for a whole text into a schema's {@code pattern}, which
 * would otherwise match anywhere in it.
 */
@Internal
public final class AnchoredPattern {

	private AnchoredPattern() {
	}

	/**
	 * The expression is parsed by itself first. Once wrapped, the malformed {@code a)|(b}
	 * would be a valid pattern with one anchor in each branch.
	 * @param param where the expression stands in the request
	 * @throws SchemaRefusedException if it is malformed
	 */
	public static String of(String regex, String param) {
		try {
			return DeepStack.call(() -> WorkBudget.runJob(SchemaLimits.DEFAULTS.maxWork(), () -> anchor(regex, param)));
		}
		catch (WorkBudget.ExhaustedException ex) {
			throw tooLong(param);
		}
		catch (PatternSyntaxException ex) {
			throw refusal(param, Kind.INVALID,
					"not an ECMA-262 pattern: " + ex.getDescription() + " near character " + ex.getIndex());
		}
	}

	private static String anchor(String regex, String param) {
		String rewritten = PcrePattern.rewrite(regex).source();
		if (!Patterns.isReadable(rewritten, true)) {
			throw tooLong(param);
		}
		// With repairs off, brackets that are text to PCRE could still close the wrapper.
		boolean escapes = !rewritten.equals(regex) && !parses(regex) && parses(wrap(regex));
		return wrap(escapes ? rewritten : regex);
	}

	private static String wrap(String regex) {
		return "^(?:" + regex + ")$";
	}

	private static boolean parses(String regex) {
		try {
			return Patterns.isReadable(regex, true);
		}
		catch (PatternSyntaxException ex) {
			return false;
		}
	}

	private static SchemaRefusedException tooLong(String param) {
		return refusal(param, Kind.TOO_COMPLEX, "a pattern is too long to be checked");
	}

	private static SchemaRefusedException refusal(String param, Kind kind, String reason) {
		return new SchemaRefusedException("", param, new SchemaException(kind, "/pattern", "pattern", reason));
	}

}
