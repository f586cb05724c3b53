package dev.formwork.cfg.syntax;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

import dev.formwork.automaton.Regex;
import dev.formwork.automaton.WorkBudget;
import dev.formwork.cfg.syntax.Expression.Choice;
import dev.formwork.cfg.syntax.Expression.Lexeme;
import dev.formwork.cfg.syntax.Expression.Reference;
import dev.formwork.cfg.syntax.Expression.Repeat;
import dev.formwork.cfg.syntax.Expression.Sequence;
import dev.formwork.cfg.syntax.RuleSet.Rule;

/**
 * Finds the terminals of a GBNF grammar, which is written character by character. That
 * changes no language, but an automaton's masks are cached for all grammars, where a
 * parser's are not.
 * <p>
 * In {@code name ::= letter (letter | [0-9])* ws}, all but {@code ws} becomes one lexeme.
 * A rule such as {@code letter} is copied into it, because it is <em>short</em>: small,
 * and with no unbounded repeat. Other rules stay rules, so that they keep their names on
 * the dashboard.
 */
final class LexemeLifting {

	/** The most strings and classes in a rule that is copied into those that use it. */
	private static final int LARGEST_SHORT_RULE = 24;

	/** A chain of short rules is followed no further. */
	private static final int DEEPEST_COPY = 16;

	private final RuleSet rules;

	/** By name: the rule's strings and classes in a row, or empty if it is not short. */
	private final Map<String, Optional<Expression>> shortRules = new HashMap<>();

	private LexemeLifting(RuleSet rules) {
		this.rules = rules;
	}

	static RuleSet apply(RuleSet rules) {
		LexemeLifting lifting = new LexemeLifting(rules);
		Map<String, Rule> lifted = new LinkedHashMap<>();
		rules.rules()
			.forEach((name, rule) -> lifted.put(name,
					new Rule(name, lifting.lift(withoutTailRecursion(rule)), rule.offset(), false)));
		return new RuleSet(rules.text(), rules.start(), lifted, rules.ignored());
	}

	/**
	 * Turns {@code a ::= x a | y} into {@code x* y}, which is how loops were written
	 * before GBNF had them.
	 */
	private static Expression withoutTailRecursion(Rule rule) {
		Expression body = rule.body();
		List<Expression> options = (body instanceof Repeat(Expression inner, int min, int max) && min == 0 && max == 1)
				? List.of(inner, Expression.empty()) : (body instanceof Choice) ? body.parts() : List.of(body);
		List<Expression> loops = new ArrayList<>();
		List<Expression> exits = new ArrayList<>();
		for (Expression option : options) {
			List<Expression> parts = option.parts();
			if (option instanceof Sequence && parts.size() > 1 && parts.getLast() instanceof Reference last
					&& last.name().equals(rule.name())) {
				loops.add(Expression.sequence(parts.subList(0, parts.size() - 1)));
			}
			else {
				exits.add(option);
			}
		}
		return (loops.isEmpty() || exits.isEmpty()) ? body : new Sequence(
				List.of(new Repeat(Expression.choice(loops), 0, Regex.UNBOUNDED), Expression.choice(exits)));
	}

	private Expression lift(Expression expression) {
		if (isLexical(expression)) {
			return asLexeme(expression);
		}
		return switch (expression) {
			case Repeat repeat -> new Repeat(lift(repeat.body()), repeat.min(), repeat.max());
			case Choice choice -> new Choice(choice.parts().stream().map(this::lift).toList());
			case Sequence sequence -> liftRuns(sequence.parts());
			default -> expression;
		};
	}

	private Expression liftRuns(List<Expression> parts) {
		List<Expression> lifted = new ArrayList<>();
		List<Expression> run = new ArrayList<>();
		for (Expression part : parts) {
			if (isLexical(part)) {
				run.add(part);
				continue;
			}
			lifted.add(asLexeme(Expression.sequence(run)));
			run.clear();
			lifted.add(lift(part));
		}
		lifted.add(asLexeme(Expression.sequence(run)));
		lifted.removeIf(Expression.empty()::equals);
		return Expression.sequence(lifted);
	}

	/** Mere strings need no automaton, and a rule that stands alone keeps its name. */
	private Expression asLexeme(Expression lexical) {
		return (lexical instanceof Reference || !hasClass(lexical)) ? lexical : new Lexeme(lexical);
	}

	private boolean hasClass(Expression lexical) {
		return switch (lexical) {
			case Expression.Pattern _ -> true;
			case Repeat repeat when repeat.max() > 1 -> true;
			case Reference reference -> hasClass(shortRule(reference.name(), 0).orElseThrow());
			default -> lexical.parts().stream().anyMatch(this::hasClass);
		};
	}

	private boolean isLexical(Expression expression) {
		WorkBudget.charge(1);
		return switch (expression) {
			case Expression.Token _ -> false;
			case Reference reference -> shortRule(reference.name(), 0).isPresent();
			default -> expression.parts().stream().allMatch(this::isLexical);
		};
	}

	private Optional<Expression> shortRule(String name, int depth) {
		if (depth > DEEPEST_COPY) {
			return Optional.empty();
		}
		// The entry is empty while the rule is being read, so a recursive rule is not
		// short.
		if (this.shortRules.putIfAbsent(name, Optional.empty()) == null) {
			List<Expression> atoms = new ArrayList<>();
			if (collect(this.rules.rule(name).body(), depth, atoms)) {
				this.shortRules.put(name, Optional.of(new Sequence(atoms)));
			}
		}
		return Objects.requireNonNull(this.shortRules.get(name));
	}

	/**
	 * Gathers the strings and classes, and returns false once the rule turns out not to
	 * be short.
	 */
	private boolean collect(Expression expression, int depth, List<Expression> atoms) {
		return switch (expression) {
			case Expression.Token _ -> false;
			case Repeat repeat -> repeat.max() <= LARGEST_SHORT_RULE && collect(repeat.body(), depth, atoms);
			case Reference reference -> shortRule(reference.name(), depth + 1)
				.filter((inner) -> inner.parts().stream().allMatch((atom) -> collect(atom, depth, atoms)))
				.isPresent();
			case Choice _, Sequence _ -> expression.parts().stream().allMatch((part) -> collect(part, depth, atoms));
			default -> atoms.add(expression) && atoms.size() <= LARGEST_SHORT_RULE;
		};
	}

}
