package dev.formwork.cfg;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.IntStream;

import dev.formwork.automaton.Regex;
import dev.formwork.automaton.WorkBudget;
import dev.formwork.cfg.syntax.Expression;
import dev.formwork.cfg.syntax.GrammarException;
import dev.formwork.cfg.syntax.RuleSet;
import dev.formwork.cfg.syntax.RuleSet.Rule;
import dev.formwork.grammar.Grammar;
import org.jspecify.annotations.Nullable;

/**
 * Turns the rules that the start reaches into plain productions, at the cost of the
 * current budget. A group or a repeat becomes a nonterminal of its own. A repeat recurses
 * on the right, which the {@link Chart} makes a loop.
 */
final class RuleCompiler {

	/** A position of a production takes about this much memory in all the tables. */
	private static final int STEPS_PER_SYMBOL = 40;

	private final RuleSet source;

	private final TerminalCompiler terminalCompiler;

	private final Map<String, Grammar> schemas;

	private final List<int[]> productions = new ArrayList<>();

	/** By symbol, as in {@link Rules}. */
	private final List<@Nullable Terminal> terminals = new ArrayList<>();

	/** By symbol: the rule that it is, or is first written in. */
	private final List<Rule> owners = new ArrayList<>();

	private final Map<String, Integer> ruleSymbols = new HashMap<>();

	private final Map<Object, Integer> terminalSymbols = new HashMap<>();

	private final Deque<Rule> uncompiled = new ArrayDeque<>();

	/**
	 * @param schemas the grammar of each {@code %json}, by its text
	 */
	RuleCompiler(RuleSet source, TerminalCompiler terminalCompiler, Map<String, Grammar> schemas) {
		this.source = source;
		this.terminalCompiler = terminalCompiler;
		this.schemas = schemas;
	}

	/**
	 * The first production has the start rule alone.
	 * @throws GrammarException if a rule derives nothing
	 */
	Rules compile() {
		Rule start = this.source.rule(this.source.start());
		int top = newSymbol(null, start);
		add(top, symbolOf(start));
		while (!this.uncompiled.isEmpty()) {
			Rule rule = this.uncompiled.poll();
			define(symbolOf(rule), rule.body(), rule);
		}
		Rules rules = new Rules(this.productions, this.terminals.toArray(new Terminal[0]),
				this.owners.stream().map(Rule::name).toArray(String[]::new));
		requireTexts(rules);
		return rules;
	}

	private int newSymbol(@Nullable Terminal terminal, Rule owner) {
		WorkBudget.charge(STEPS_PER_SYMBOL);
		this.terminals.add(terminal);
		this.owners.add(owner);
		return this.owners.size() - 1;
	}

	private void add(int... production) {
		WorkBudget.charge((long) STEPS_PER_SYMBOL * production.length);
		this.productions.add(production);
	}

	private int symbolOf(Rule rule) {
		return this.ruleSymbols.computeIfAbsent(rule.name(), (_) -> {
			if (rule.terminal()) {
				return newSymbol(this.terminalCompiler.lexeme(rule.body(), rule), rule);
			}
			this.uncompiled.add(rule);
			return newSymbol(null, rule);
		});
	}

	private void define(int symbol, Expression body, Rule rule) {
		for (Expression option : (body instanceof Expression.Choice) ? body.parts() : List.of(body)) {
			IntStream.Builder production = IntStream.builder().add(symbol);
			append(option, rule, production);
			add(production.build().toArray());
		}
	}

	private void append(Expression expression, Rule rule, IntStream.Builder production) {
		switch (expression) {
			case Expression.Sequence(List<Expression> parts) -> parts.forEach((part) -> append(part, rule, production));
			case Expression.Repeat repeat -> appendRepeat(repeat, rule, production);
			case Expression.Choice _ -> production.add(group(expression, rule));
			case Expression.Reference reference -> production.add(symbolOf(this.source.rule(reference.name())));
			case Expression.Literal _, Expression.Pattern _ ->
				production.add(terminal(expression, () -> this.terminalCompiler.lexeme(expression, rule), rule));
			case Expression.Lexeme(Expression body) -> appendLexeme(body, rule, production);
			case Expression.Token token -> production.add(terminal(List.of(token.spelling(), token.negated()),
					() -> this.terminalCompiler.token(token, rule), rule));
			case Expression.Json(String schema, int _) -> production
				.add(terminal(schema, () -> Terminal.ofJson(Objects.requireNonNull(this.schemas.get(schema))), rule));
		}
	}

	private void appendLexeme(Expression body, Rule rule, IntStream.Builder production) {
		try {
			production.add(terminal(body, () -> this.terminalCompiler.lexeme(body, rule), rule));
		}
		catch (GrammarException tooLargeForAnAutomaton) {
			append(body, rule, production);
		}
	}

	private int terminal(Object key, Supplier<Terminal> maker, Rule rule) {
		return this.terminalSymbols.computeIfAbsent(key, (_) -> newSymbol(maker.get(), rule));
	}

	private int group(Expression body, Rule rule) {
		int symbol = newSymbol(null, rule);
		define(symbol, body, rule);
		return symbol;
	}

	private void appendRepeat(Expression.Repeat repeat, Rule rule, IntStream.Builder production) {
		if (repeat.max() == 0) {
			return;
		}
		int item = group(repeat.body(), rule);
		WorkBudget.charge(repeat.min());
		IntStream.range(0, repeat.min()).forEach((_) -> production.add(item));
		if (repeat.max() == Regex.UNBOUNDED) {
			int loop = newSymbol(null, rule);
			add(loop);
			add(loop, item, loop);
			production.add(loop);
			return;
		}
		int[] optional = {};
		for (int count = repeat.min(); count < repeat.max(); count++) {
			int more = newSymbol(null, rule);
			add(more);
			add(IntStream.concat(IntStream.of(more, item), Arrays.stream(optional)).toArray());
			optional = new int[] { more };
		}
		Arrays.stream(optional).forEach(production);
	}

	/**
	 * Blames a symbol that has no text of its own accord, and not one that only uses such
	 * a symbol.
	 */
	private void requireTexts(Rules rules) {
		int[] blamed = new int[rules.names.length];
		Arrays.fill(blamed, -1);
		for (int position = rules.symbolAt.length - 1; position > Rules.DONE; position--) {
			int symbol = rules.symbolAt[position];
			if (symbol != Rules.END && rules.shortest[symbol] == Rules.NEVER
					&& (symbol != rules.ownerAt[position] || blamed[symbol] < 0)) {
				blamed[rules.ownerAt[position]] = symbol;
			}
		}
		int symbol = IntStream.range(0, blamed.length)
			.filter((one) -> rules.shortest[one] == Rules.NEVER)
			.findFirst()
			.orElse(-1);
		if (symbol < 0) {
			return;
		}
		for (BitSet seen = new BitSet(); blamed[symbol] >= 0 && !seen.get(symbol); symbol = blamed[symbol]) {
			seen.set(symbol);
		}
		Terminal terminal = rules.terminals[symbol];
		Rule rule = this.owners.get(symbol);
		throw this.source.refusal(GrammarException.Kind.UNSATISFIABLE, rule, rule.offset(),
				(terminal != null) ? terminal.name + " matches nothing that this model can write"
						: "the rule derives nothing, since each way through it recurses without end");
	}

}
