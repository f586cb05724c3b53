package dev.formwork.support;

import java.util.regex.Pattern;

import tools.jackson.core.JacksonException;
import tools.jackson.core.TokenStreamLocation;

/** Says what is wrong with JSON text in its own terms, and not in those of the parser. */
@Internal
public final class JsonErrors {

	/** The ends of Jackson's messages that speak of its own settings and sources. */
	private static final Pattern PARSER_TALK = Pattern
		.compile("(?s)( \\((start marker|for \\w+ starting) at |: enable `"
				+ "| \\(not recognized as one since | \\(bound as ).*");

	private JsonErrors() {
	}

	/**
	 * Continues "it is not JSON", as in " at line 2, column 7: Unexpected character…".
	 */
	public static String whereAndWhy(JacksonException failure) {
		return where(failure) + ": "
				+ PARSER_TALK.matcher(failure.getOriginalMessage())
					.replaceFirst("")
					.replaceFirst("^Trailing token .*", "More text follows the value");
	}

	/** As in " at line 2, column 7", or empty if the place is not known. */
	public static String where(JacksonException failure) {
		TokenStreamLocation at = failure.getLocation();
		return (at != null && at.getLineNr() > 0) ? " at line " + at.getLineNr() + ", column " + at.getColumnNr() : "";
	}

}
