package dev.formwork.constraint;

/** What becomes of a document as its token budget runs out. */
public enum OnBudget {

	/** Leave out what is optional, in time for the model to write what is required. */
	CLOSE,

	/** As {@link #CLOSE}, then put placeholders where the model's values do not fit. */
	FILL,

	/** Stop where the budget ends. */
	CUT

}
