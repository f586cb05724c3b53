package dev.formwork.schema;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

import dev.formwork.automaton.BeyondReachException;
import dev.formwork.automaton.WorkBudget;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites a {@link Node} in disjunctive normal form: as alternatives for each type, with
 * no combinators left in them. It works one level at a time. The members of an
 * alternative are nodes again, and are rewritten when they are asked for.
 * <p>
 * Two operations do all of it. Each narrows a <em>context</em>, the set of values that
 * are still possible: {@link PassingValues} keeps those that satisfy a keyword, and
 * {@link FailingValues} those that do not. Negation is thereby pushed down to single
 * keywords. For example, {@code {type: integer, not: {minimum: 1, maximum: 9}}} becomes
 * two alternatives, the integers below 1 and those above 9.
 * <p>
 * A keyword that cannot be represented is <em>relaxed</em>: both operations leave the
 * context as it is, and the validator checks the keyword later. A relaxation can
 * therefore only widen the language, under any number of {@code not}s.
 */
public final class Normalizer {

	final Nodes nodes;

	final WorkBudget budget;

	final Emptiness emptiness;

	final Intersection intersection;

	final KeyLanguages keyLanguages;

	final Unevaluated unevaluated;

	final FailingValues failing;

	private final PassingValues passing;

	private final Subschema root;

	private final Map<Subschema, Shapes> bySubschema = new HashMap<>();

	private final Map<Node, Shapes> byNode = new HashMap<>();

	private final Set<Subschema> inProgress = new HashSet<>();

	private final Map<Object, Origin> contradictions = new HashMap<>();

	private final Map<String, Relaxation> relaxations = new LinkedHashMap<>();

	private @Nullable Keyword current;

	/**
	 * @throws SchemaException if the schema is invalid
	 */
	public Normalizer(SchemaDocument document, WorkBudget budget) {
		this.root = document.subschemas().getFirst();
		this.budget = budget;
		this.nodes = new Nodes(document.subschemas(), budget);
		this.emptiness = new Emptiness(nodes, this::expandIfPossible);
		this.intersection = new Intersection(nodes, emptiness, budget);
		this.keyLanguages = new KeyLanguages(this);
		this.unevaluated = new Unevaluated(this);
		this.passing = new PassingValues(this);
		this.failing = new FailingValues(this);
	}

	public Node root() {
		return nodes.passing(root);
	}

	public Nodes nodes() {
		return nodes;
	}

	/**
	 * The alternatives of a node, as a grammar can follow them.
	 * @param closing whether objects that are silent on extra keys will get none
	 */
	public Shapes alternativesOf(Node node, boolean closing) {
		Shapes shapes = expand(node);
		return shapes.objects().isEmpty() ? shapes : new ObjectCases(this).prepare(shapes, closing, node);
	}

	/**
	 * The values that satisfy both nodes: the first node itself, or {@link Node#NOTHING},
	 * where that is quick to show.
	 */
	public Node narrowed(Node node, Node by) {
		Node both = nodes.and(node, by);
		if (emptiness.isProvedEmpty(both)) {
			return Node.NOTHING;
		}
		return emptiness.isProvedEmpty(nodes.and(node, nodes.not(by))) ? node : both;
	}

	Shapes expand(Node node) {
		if (node == Node.ANYTHING || node == Node.NOTHING) {
			return (node == Node.ANYTHING) ? Shapes.ALL : Shapes.NONE;
		}
		Shapes shapes = byNode.get(node);
		if (shapes == null) {
			shapes = narrow(narrow(Shapes.ALL, node, false), node, true);
			byNode.put(node, shapes);
		}
		return shapes;
	}

	private Shapes narrow(Shapes context, Node node, boolean negated) {
		Shapes shapes = context;
		for (int literal : node.literals.values()) {
			if (Nodes.isNegated(literal) != negated || shapes.isEmpty()) {
				continue;
			}
			Subschema subschema = nodes.subschemaOf(literal);
			try {
				shapes = negated ? failing.subschema(shapes, subschema) : pass(shapes, subschema);
			}
			catch (BeyondReachException ex) {
				relax(subschema.keywords.getLast().origin(), ex.reason());
			}
			if (shapes.isEmpty()) {
				contradictions.put(node, negated ? new Origin(subschema.pointer, "not")
						: contradictions.getOrDefault(subschema, subschema.keywords.getLast().origin()));
			}
		}
		return shapes;
	}

	@Nullable Shapes expandIfPossible(Node node) {
		try {
			return expand(node);
		}
		catch (InProgressException ex) {
			return null;
		}
	}

	/** The values in the context that satisfy the subschema. */
	@SuppressWarnings("ReferenceEquality")
	Shapes pass(Shapes context, Subschema subschema) {
		return (context == Shapes.ALL) ? shapesOf(subschema) : intersection.and(context, shapesOf(subschema));
	}

	Shapes shapesOf(Subschema subschema) {
		Shapes known = bySubschema.get(subschema);
		if (known != null) {
			return known;
		}
		if (!inProgress.add(subschema)) {
			throw new InProgressException();
		}
		try {
			Shapes shapes = Shapes.ALL;
			for (Keyword keyword : subschema.keywords) {
				shapes = apply(keyword, shapes, true);
				if (shapes.isEmpty()) {
					contradictions.put(subschema, causeOf(keyword));
					break;
				}
			}
			bySubschema.put(subschema, shapes);
			return shapes;
		}
		finally {
			inProgress.remove(subschema);
		}
	}

	private Origin causeOf(Keyword keyword) {
		if (keyword.assertion() instanceof Assertion.AllOf(var parts)) {
			for (Subschema part : parts) {
				Origin deeper = contradictions.get(part);
				if (deeper != null) {
					return deeper;
				}
			}
		}
		return keyword.origin();
	}

	/** The values in the context that pass, or else fail, one keyword. */
	Shapes apply(Keyword keyword, Shapes context, boolean passes) {
		current = keyword;
		budget.spend(10);
		try {
			return passes ? passing.keyword(context, keyword) : failing.keyword(context, keyword);
		}
		catch (BeyondReachException ex) {
			relax(keyword.origin(), ex.reason());
			return context;
		}
	}

	public void relax(Origin origin, String reason) {
		relaxations.putIfAbsent(origin.pointer(), new Relaxation(origin.pointer(), origin.keyword(), reason));
	}

	public List<Relaxation> relaxations() {
		return new ArrayList<>(relaxations.values());
	}

	/** The keyword that left a node with no alternative at all, if one did. */
	public @Nullable Origin contradictionIn(Node node) {
		return contradictions.get(node);
	}

	/** The keyword that was applied last, which an error names if the budget runs out. */
	public Origin lastKeyword() {
		return (current == null) ? new Origin("", "") : current.origin();
	}

	/**
	 * A proof of emptiness has descended into a member, and come back to a subschema that
	 * is still being expanded. Nothing else leads here, since the reader refuses cycles
	 * that pass through no member.
	 */
	private static final class InProgressException extends RuntimeException {

		InProgressException() {
			super(null, null, false, false);
		}

	}

}
