package dev.formwork.cfg.syntax;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

import dev.formwork.cfg.syntax.GrammarException.Kind;
import dev.formwork.support.Internal;

/**
 * The rules of a grammar. Every reference in them is to one of them.
 *
 * @param text the grammar as it was written
 * @param rules by name, in the order of the text
 * @param ignored what may stand between any two terminals
 */
@Internal
public record RuleSet(String text, String start, Map<String, Rule> rules, List<Rule> ignored) {

	public RuleSet {
		if (!rules.containsKey(start)) {
			throw new GrammarException(Kind.INVALID, text, 0, "",
					"it has no rule named " + GrammarException.quote(start) + ", which is where it begins");
		}
		Stream.concat(rules.values().stream(), ignored.stream())
			.forEach((rule) -> references(rule.body(), (reference) -> {
				if (!rules.containsKey(reference.name())) {
					throw new GrammarException(Kind.INVALID, text, reference.offset(), rule.name(),
							GrammarException.quote(reference.name()) + " is not defined");
				}
			}));
	}

	static void references(Expression expression, Consumer<Expression.Reference> visitor) {
		if (expression instanceof Expression.Reference reference) {
			visitor.accept(reference);
		}
		expression.parts().forEach((part) -> references(part, visitor));
	}

	public Rule rule(String name) {
		return Objects.requireNonNull(this.rules.get(name));
	}

	/** The rules that no text can use, since nothing leads to them from the start. */
	public List<Rule> unused() {
		Set<String> used = new HashSet<>(Set.of(this.start));
		Deque<Rule> open = new ArrayDeque<>(this.ignored);
		for (open.add(rule(this.start)); !open.isEmpty();) {
			references(open.pop().body(), (reference) -> {
				if (used.add(reference.name())) {
					open.add(rule(reference.name()));
				}
			});
		}
		return this.rules.values()
			.stream()
			.filter((rule) -> !used.contains(rule.name()) && rule.offset() >= 0)
			.toList();
	}

	public GrammarException refusal(Kind kind, Rule rule, int offset, String reason) {
		return new GrammarException(kind, this.text, Math.max(0, offset), rule.name(), reason);
	}

	/**
	 * One definition.
	 *
	 * @param offset of its definition in the text, or -1 if it has none there
	 * @param terminal whether it is one of Lark's terminals, which is matched as a whole
	 * and may not be recursive
	 */
	public record Rule(String name, Expression body, int offset, boolean terminal) {
	}

}
