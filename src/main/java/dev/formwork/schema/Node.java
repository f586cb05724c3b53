package dev.formwork.schema;

import dev.formwork.automaton.Ints;

/**
 * What a value must satisfy, as a conjunction: some subschemas that it must pass, and
 * some that it must fail. If two parts of an {@code allOf} both describe {@code id}, the
 * node for that member holds both descriptions.
 * <p>
 * {@link Nodes} makes one node for each such set. A schema has finitely many, which is
 * why intersecting recursive schemas terminates.
 */
public final class Node {

	public static final Node ANYTHING = new Node(new Ints());

	public static final Node NOTHING = new Node(new Ints(-1));

	/**
	 * The conjunction's literals, ascending. Each is twice a subschema's id, plus one if
	 * the value must fail that subschema.
	 */
	final Ints literals;

	Node(Ints literals) {
		this.literals = literals;
	}

}
