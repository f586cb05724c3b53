package dev.formwork.schema;

import java.util.ArrayList;
import java.util.List;

import dev.formwork.automaton.WorkBudget;

/** One schema object, as the keywords in it that assert something. */
final class Subschema {

	final int id;

	final String pointer;

	/** Filled in after construction, since subschemas refer to each other in cycles. */
	final List<Keyword> keywords = new ArrayList<>(4);

	Subschema(int id, String pointer) {
		this.id = id;
		this.pointer = pointer;
	}

	void add(String name, Assertion assertion) {
		WorkBudget.charge(40 + pointer.length() / 2);
		keywords.add(new Keyword(new Origin(name.isEmpty() ? pointer : pointer + "/" + name, name), assertion));
	}

}
