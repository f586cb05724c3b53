package dev.formwork.schema;

import dev.formwork.automaton.Ints;

/**
 * What a value must satisfy: some subschemas that it must pass, and some that it must
 * fail. {@link Nodes} makes one node for each such set. A schema has finitely many, which
 * is why intersecting recursive schemas comes to an end.
 */
public final class Node {

	public static final Node ANYTHING = new Node(new Ints());

	public static final Node NOTHING = new Node(new Ints(-1));

	/** Ascending: twice a subschema's id, plus one if the value must fail it. */
	final Ints literals;

	Node(Ints literals) {
		this.literals = literals;
	}

}
