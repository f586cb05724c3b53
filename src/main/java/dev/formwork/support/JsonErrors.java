package dev.formwork.support;

import java.nio.charset.StandardCharsets;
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
	 * For a failure to parse a string. Continues "it is not JSON", as in " at line 2,
	 * column 7: Unexpected character…".
	 */
	public static String whereAndWhy(JacksonException failure) {
		return where(failure, new byte[0]) + why(failure);
	}

	/** As in ": Unexpected character…". */
	public static String why(JacksonException failure) {
		return ": " + PARSER_TALK.matcher(failure.getOriginalMessage())
			.replaceFirst("")
			.replaceFirst("^Trailing token .*", "More text follows the value");
	}

	/**
	 * As in " at line 2, column 7", or empty if the place is not known.
	 * @param source the bytes that were parsed
	 */
	public static String where(JacksonException failure, byte[] source) {
		TokenStreamLocation at = failure.getLocation();
		return (at != null && at.getLineNr() > 0) ? " at line " + at.getLineNr() + ", column " + column(at, source)
				: "";
	}

	/**
	 * The column in characters. Jackson counts bytes when it parses UTF-8, a byte-order
	 * mark included, and only then does it give a byte offset.
	 */
	private static int column(TokenStreamLocation at, byte[] source) {
		int bytesBefore = at.getColumnNr() - 1;
		if (bytesBefore < 0 || at.getByteOffset() < bytesBefore || at.getByteOffset() > source.length) {
			return at.getColumnNr();
		}
		String before = new String(source, (int) at.getByteOffset() - bytesBefore, bytesBefore, StandardCharsets.UTF_8);
		return 1 + before.codePointCount(before.startsWith("\uFEFF") ? 1 : 0, before.length());
	}

}
