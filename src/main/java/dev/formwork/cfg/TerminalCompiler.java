package dev.formwork.cfg;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import dev.formwork.automaton.BeyondReachException;
import dev.formwork.automaton.Dfa;
import dev.formwork.automaton.Lexemes;
import dev.formwork.automaton.Regex;
import dev.formwork.automaton.WorkBudget;
import dev.formwork.cfg.syntax.Expression;
import dev.formwork.cfg.syntax.GrammarException;
import dev.formwork.cfg.syntax.GrammarException.Kind;
import dev.formwork.cfg.syntax.RuleSet;
import dev.formwork.cfg.syntax.RuleSet.Rule;
import dev.formwork.grammar.TokenIndex;
import dev.formwork.support.Texts;
import dev.formwork.text.Tokenizer;
import dev.formwork.text.Vocabulary;
import dev.formwork.trie.TokenBits;

/**
 * Makes the terminals of one grammar for one vocabulary, at the cost of the current
 * budget.
 */
final class TerminalCompiler {

	/**
	 * The most strings and patterns in one terminal, counting each use of another
	 * terminal.
	 */
	private static final int LARGEST_TERMINAL = 20_000;

	private static final int LONGEST_NAME = 40;

	private final RuleSet rules;

	private final Tokenizer tokenizer;

	private final TokenIndex index;

	/** Those of the space and the line feed that are ignored by themselves. */
	private final String separators;

	private final List<Terminal> ignored = new ArrayList<>();

	private final long[] reserved;

	private final Set<String> open = new HashSet<>();

	private int atoms;

	private long sizeInBytes;

	TerminalCompiler(RuleSet rules, Tokenizer tokenizer, TokenIndex index) {
		this.rules = rules;
		this.tokenizer = tokenizer;
		this.index = index;
		this.reserved = new long[index.maskWords()];
		List<Dfa> automata = rules.ignored()
			.stream()
			.map((rule) -> automaton(rule.body(), rule))
			.filter((dfa) -> !dfa.isEmpty())
			.distinct()
			.toList();
		this.separators = Stream.of(" ", "\n")
			.filter((one) -> automata.stream().anyMatch((dfa) -> dfa.matches(one))
					&& Spelling.hasToken(one.charAt(0), index))
			.collect(Collectors.joining());
		for (Dfa dfa : automata) {
			// A separator must never need another one after it.
			Terminal terminal = terminal("ignored text", dfa,
					(dfa.matches(" ") || dfa.matches("\n")) ? "" : this.separators);
			if (terminal.shortest != Rules.NEVER) {
				this.ignored.add(terminal);
			}
		}
	}

	List<Terminal> ignored() {
		return this.ignored;
	}

	boolean ignoresSpace() {
		return this.separators.contains(" ");
	}

	/** The tokens that the grammar names, and that therefore never count as mere text. */
	long[] reserved() {
		return this.reserved;
	}

	long sizeInBytes() {
		return this.sizeInBytes;
	}

	/**
	 * @param rule the one that the expression stands in
	 * @throws GrammarException if no automaton of a reasonable size matches it
	 */
	Terminal lexeme(Expression expression, Rule rule) {
		String name = Texts.keepChars(
				(rule.terminal() && !(expression instanceof Expression.Literal)) ? rule.name() : expression.spelling(),
				LONGEST_NAME, Texts.ELLIPSIS);
		if (expression instanceof Expression.Literal(String text, boolean ignoreCase)
				&& (!ignoreCase || text.chars().allMatch((c) -> c < 0x80))) {
			this.sizeInBytes += 2L * text.length();
			return text.codePoints().allMatch((point) -> Spelling.hasToken(point, this.index))
					? Terminal.of(name, new LiteralLexer(text, ignoreCase)) : Terminal.withNoText(name);
		}
		return terminal(name, automaton(expression, rule), this.separators);
	}

	private Terminal terminal(String name, Dfa dfa, String separators) {
		if (dfa.isEmpty()) {
			return Terminal.withNoText(name);
		}
		AutomatonLexer lexer = AutomatonLexer.of(dfa, separators, this.index);
		this.sizeInBytes += lexer.sizeInBytes();
		return Terminal.of(name, lexer);
	}

	private Dfa automaton(Expression expression, Rule rule) {
		this.atoms = 0;
		this.open.clear();
		try {
			return Lexemes.compile(regex(expression, rule));
		}
		catch (BeyondReachException ex) {
			throw tooLarge(rule);
		}
	}

	private GrammarException tooLarge(Rule rule) {
		return this.rules.refusal(Kind.TOO_COMPLEX, rule, rule.offset(),
				"a terminal here needs too large an automaton, so write its repeats or its choices as rules");
	}

	private Regex regex(Expression expression, Rule rule) {
		WorkBudget.charge(WorkBudget.STEPS_PER_ENTRY);
		if (++this.atoms > LARGEST_TERMINAL) {
			throw tooLarge(rule);
		}
		return switch (expression) {
			case Expression.Literal(String text, boolean ignoreCase) -> Lexemes.literal(text, ignoreCase);
			case Expression.Pattern pattern -> {
				WorkBudget.charge(pattern.spelling().length());
				yield pattern.regex();
			}
			case Expression.Lexeme(Expression body) -> regex(body, rule);
			case Expression.Sequence(List<Expression> parts) ->
				new Regex.Sequence(parts.stream().map((part) -> regex(part, rule)).toList());
			case Expression.Choice(List<Expression> parts) ->
				new Regex.Alternation(parts.stream().map((part) -> regex(part, rule)).toList());
			case Expression.Repeat(Expression body, int min, int max) -> Lexemes.repeat(regex(body, rule), min, max);
			case Expression.Reference reference -> inline(reference, rule);
			case Expression.Json(String _, int offset) -> throw this.rules.refusal(Kind.INVALID, rule, offset,
					"%json may stand in a rule, but not in a terminal");
			case Expression.Token _ -> throw new IllegalStateException("A lexeme has no tokens");
		};
	}

	private Regex inline(Expression.Reference reference, Rule user) {
		Rule used = this.rules.rule(reference.name());
		if (user.terminal() && !used.terminal()) {
			throw this.rules.refusal(Kind.INVALID, user, reference.offset(),
					"a terminal cannot use the rule " + GrammarException.quote(used.name()));
		}
		if (!this.open.add(used.name())) {
			throw this.rules.refusal(Kind.INVALID, user, reference.offset(),
					"a terminal cannot be recursive, so name it in lower case to make it a rule");
		}
		Regex regex = regex(used.body(), used);
		this.open.remove(used.name());
		return regex;
	}

	Terminal token(Expression.Token reference, Rule rule) {
		Vocabulary vocabulary = this.index.vocabulary();
		WorkBudget.charge(vocabulary.size() / 4);
		this.sizeInBytes += 8L * this.reserved.length;
		BitSet named = new BitSet();
		List<Integer> ranges = reference.ranges().isEmpty() ? Collections.nCopies(2, tokenSpelled(reference, rule))
				: reference.ranges();
		for (int i = 0; i < ranges.size(); i += 2) {
			if (ranges.get(i + 1) >= vocabulary.size()) {
				throw this.rules.refusal(Kind.INVALID, rule, reference.offset(),
						"this model's tokens run from 0 to " + (vocabulary.size() - 1));
			}
			WorkBudget.charge(this.reserved.length / 16);
			named.set(ranges.get(i), ranges.get(i + 1) + 1);
		}
		long[] members = new long[this.reserved.length];
		for (int token = 0; token < vocabulary.size(); token++) {
			// A token of one byte stays text as well, since some texts have no other
			// spelling.
			if (named.get(token) && vocabulary.bytes(token).length > 1) {
				TokenBits.add(this.reserved, token);
			}
			if (reference.negated() ? !named.get(token) && vocabulary.isText(token)
					: named.get(token) && !vocabulary.isEnd(token)) {
				TokenBits.add(members, token);
			}
		}
		if (TokenBits.count(members) == 0 && !reference.negated()) {
			throw this.rules.refusal(Kind.UNSUPPORTED, rule, reference.offset(),
					"a token that ends the sequence, which may come wherever the root rule is complete");
		}
		return Terminal.ofTokens((reference.negated() ? "any token but " : "the token ")
				+ Texts.keepChars(reference.spelling(), LONGEST_NAME, Texts.ELLIPSIS), members);
	}

	private int tokenSpelled(Expression.Token reference, Rule rule) {
		byte[] spelling = reference.spelling().getBytes(StandardCharsets.UTF_8);
		int token = this.tokenizer.addedToken(reference.spelling())
			.orElseGet(() -> Spelling.longestToken(spelling, 0, this.index,
					(one) -> this.index.vocabulary().bytes(one).length == spelling.length));
		if (token < 0) {
			throw this.rules.refusal(Kind.INVALID, rule, reference.offset(),
					"this model has no token " + GrammarException.quote(reference.spelling()));
		}
		return token;
	}

}
