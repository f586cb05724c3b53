package dev.formwork.constraint;

/** What becomes of a reply in which the schema overruled one of the model's values. */
public enum OnConflict {

	/** The reply stands, with a {@code value_overruled} event for each such value. */
	REPORT,

	/** The request fails, and the error has the text and the events. */
	FAIL

}
