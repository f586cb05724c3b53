package dev.formwork.template;

/** A piece of a template's source. The text of a string has its escapes resolved. */
record TemplateToken(Kind kind, String text, int line) {

	enum Kind {

		DATA, OUTPUT_START, STATEMENT_START, TAG_END, NAME, STRING, NUMBER, OPERATOR, END

	}

}
