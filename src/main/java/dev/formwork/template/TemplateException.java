package dev.formwork.template;

/** A template is malformed, refuses its input, or would take too much work. */
public final class TemplateException extends IllegalArgumentException {

	private static final long serialVersionUID = 1L;

	private final boolean complete;

	TemplateException(String message) {
		this(message, false);
	}

	private TemplateException(String message, boolean complete) {
		super(message);
		this.complete = complete;
	}

	/**
	 * The template's own complaint, which is meant for users and needs no line number.
	 */
	static TemplateException raised(String message) {
		return new TemplateException(message, true);
	}

	/** Adds the line, unless a statement further in has done so. */
	TemplateException at(int line) {
		return this.complete ? this
				: new TemplateException("%s (template line %d)".formatted(getMessage(), line), true);
	}

}
