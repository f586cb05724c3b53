package dev.formwork.schema;

import java.util.Locale;

/** The values of the keyword {@code type}. */
enum JsonType {

	NULL, BOOLEAN, INTEGER, NUMBER, STRING, ARRAY, OBJECT;

	final String spelling = name().toLowerCase(Locale.ROOT);

}
