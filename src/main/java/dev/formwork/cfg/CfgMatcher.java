package dev.formwork.cfg;

import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import dev.formwork.automaton.WorkBudget;
import dev.formwork.cfg.syntax.GrammarException;
import dev.formwork.grammar.Matcher;
import dev.formwork.grammar.TokenMatcher;
import dev.formwork.support.Internal;
import dev.formwork.trie.TokenBits;
import org.jspecify.annotations.Nullable;

/**
 * Follows one text through a {@link ContextFreeGrammar}.
 * <p>
 * It runs on the thread that all requests share, and an ambiguous grammar can make a step
 * costly in ways that the compiler cannot foresee. So each call has a budget. One that
 * exceeds it throws a {@link GrammarException}, and the matcher stays where it was.
 */
@Internal
public final class CfgMatcher implements TokenMatcher {

	private static final Duration TIME_PER_CALL = Duration.ofMillis(500);

	private static final long STEPS_PER_CALL = 25_000_000;

	/** More forced bytes than this are returned in parts. */
	private static final int MOST_FORCED = 1024;

	private static final int NO_BYTE = -1;

	private static final int SEVERAL = -2;

	private static final int MOST_NAMED = 12;

	private final ContextFreeGrammar grammar;

	private final Chart chart;

	private ParserState state;

	private int lastByte;

	CfgMatcher(ContextFreeGrammar grammar, Chart chart, ParserState state, int lastByte) {
		this.grammar = grammar;
		this.chart = chart;
		this.state = state;
		this.lastByte = lastByte;
	}

	public ContextFreeGrammar grammar() {
		return this.grammar;
	}

	@Override
	public void fillMask(long[] words) {
		bounded(() -> {
			MaskBuilder.fill(words, this.state, this.chart, this.grammar.index());
			this.grammar.removeReserved(words);
			expectedTokens(this.state).forEach((expected) -> TokenBits.addAll(words, membersOf(expected)));
			return words;
		});
		if (canEnd()) {
			for (int token : this.grammar.index().vocabulary().endTokens()) {
				TokenBits.add(words, token);
			}
		}
	}

	private List<Column.Expected> expectedTokens(ParserState state) {
		Column column = this.grammar.namesTokens() ? state.atBoundary(this.chart) : null;
		return (column == null || !column.hasTokens) ? List.of()
				: Stream.of(column.expected)
					.filter((expected) -> expected.terminal().kind instanceof Terminal.Tokens)
					.toList();
	}

	private static long[] membersOf(Column.Expected expected) {
		return ((Terminal.Tokens) expected.terminal().kind).members();
	}

	/**
	 * A token may be read as its bytes and as itself, and then the text goes on in both
	 * ways.
	 */
	@Override
	public boolean advance(int token) {
		byte[] bytes = this.grammar.index().vocabulary().bytes(token);
		return moveTo(bounded(() -> {
			ParserState asText = (bytes.length > 0 && !this.grammar.isReserved(token)) ? after(bytes) : null;
			if (!this.grammar.namesTokens()) {
				return Optional.ofNullable(asText);
			}
			List<Scan> scans = new ArrayList<>((asText != null) ? asText.scans() : List.of());
			expectedTokens(this.state).stream()
				.filter((expected) -> TokenBits.contains(membersOf(expected), token))
				.forEach((expected) -> scans.add(Scan.completing(expected.frame(), expected.position())));
			return scans.isEmpty() ? Optional.<ParserState>empty() : Optional.of(new ParserState(scans));
		}), bytes);
	}

	@Override
	public boolean advance(byte[] bytes) {
		return moveTo(bounded(() -> Optional.ofNullable(after(bytes))), bytes);
	}

	private @Nullable ParserState after(byte[] bytes) {
		ParserState next = this.state;
		for (int i = 0; i < bytes.length && next != null; i++) {
			next = next.after(bytes[i] & 0xFF, this.chart);
		}
		return next;
	}

	private boolean moveTo(Optional<ParserState> next, byte[] bytes) {
		this.state = next.orElse(this.state);
		this.lastByte = (next.isPresent() && bytes.length > 0) ? bytes[bytes.length - 1] & 0xFF : this.lastByte;
		return next.isPresent();
	}

	@Override
	public boolean canEnd() {
		return this.state.canEnd();
	}

	@Override
	public boolean isFinished() {
		return canEnd() && bounded(() -> onlyByte(this.state) == NO_BYTE);
	}

	@Override
	public byte[] forcedBytes() {
		return bounded(() -> {
			ByteArrayOutputStream forced = new ByteArrayOutputStream();
			for (ParserState at = this.state; !at.canEnd() && forced.size() < MOST_FORCED;) {
				int b = onlyByte(at);
				if (b < 0) {
					break;
				}
				forced.write(b);
				at = Objects.requireNonNull(at.after(b, this.chart));
			}
			return forced.toByteArray();
		});
	}

	/** A token that the grammar names counts as a choice. */
	private int onlyByte(ParserState state) {
		Column column = state.atBoundary(this.chart);
		if (column != null && (column.hasTokens || TokenBits.count(column.firstBytes) > 1)) {
			return SEVERAL;
		}
		int only = NO_BYTE;
		for (int b = 0; b < 0x100; b++) {
			if ((column != null && TokenBits.contains(column.firstBytes, b)) || goesOn(state, b)) {
				if (only != NO_BYTE) {
					return SEVERAL;
				}
				only = b;
			}
		}
		return only;
	}

	private static boolean goesOn(ParserState state, int b) {
		for (Scan scan : state.scans()) {
			if (scan.after(b) != null) {
				return true;
			}
		}
		return false;
	}

	/**
	 * The {@link #ending()} has these bytes, and perhaps a separator before each of its
	 * terminals.
	 */
	@Override
	public int endingLength() {
		return this.state.nearest().distance();
	}

	/** The shortest way to finish the text from here. */
	public Derivation ending() {
		return bounded(() -> new DerivationWriter(this.grammar, this.lastByte).ending(this.state.nearest()));
	}

	@Override
	public String expected() {
		return bounded(() -> {
			Set<String> names = new LinkedHashSet<>();
			for (Scan scan : this.state.scans()) {
				Matcher json = scan.json();
				if (!scan.canEnd() || (scan.expected().position() != Rules.DONE && canGoOn(scan))) {
					names.add((json != null) ? json.expected()
							: (scan.canEnd() ? "more of " : "the rest of ") + scan.expected().terminal().name);
				}
			}
			nextTerminals().forEach((expected) -> names.add(expected.terminal().name));
			List<String> named = new ArrayList<>(names.stream().limit(MOST_NAMED).toList());
			named.addAll((names.size() > MOST_NAMED) ? List.of((names.size() - MOST_NAMED) + " more") : List.of());
			named.addAll(canEnd() ? List.of("the end") : List.of());
			String last = named.removeLast();
			return named.isEmpty() ? last : String.join(", ", named) + " or " + last;
		});
	}

	private static boolean canGoOn(Scan scan) {
		return IntStream.range(0, 0x100).anyMatch((b) -> scan.after(b) != null);
	}

	/** Those that may begin here, but for ignored text, in the order of the grammar. */
	private List<Column.Expected> nextTerminals() {
		Column column = this.state.atBoundary(this.chart);
		return (column == null) ? List.of()
				: Stream.of(column.expected)
					.filter(Column.Expected::isVisible)
					.sorted(Comparator.comparingInt(Column.Expected::position))
					.toList();
	}

	/**
	 * The rules that are open here, the innermost first, along the reading that is
	 * nearest to the end. A rule that has nothing left to read after the one inside it is
	 * no longer open.
	 */
	public List<String> openRules(int most) {
		Rules rules = this.grammar.rules();
		Scan nearest = this.state.nearest();
		boolean inTerminal = nearest.expected().position() != Rules.DONE && canGoOn(nearest);
		Set<String> names = new LinkedHashSet<>(
				inTerminal ? List.of(rules.names[rules.ownerAt[nearest.expected().position()]]) : List.of());
		// Rules that are open many times over have one name, so the way down is limited
		// too.
		int steps = 0;
		for (Frame.Return way = nearest.frame().nearest; way != null && names.size() < most
				&& steps++ < most * most; way = way.frame().nearest) {
			if (way.position() != Rules.DONE) {
				names.add(rules.names[rules.ownerAt[way.position()]]);
			}
		}
		return names.isEmpty() ? List.of(rules.names[0]) : List.copyOf(names);
	}

	/** An independent matcher at the same place, cheap enough to try a token with. */
	public CfgMatcher copy() {
		return new CfgMatcher(this.grammar, this.chart, this.state, this.lastByte);
	}

	static <T> T bounded(Supplier<T> call) {
		try {
			return WorkBudget.timed(STEPS_PER_CALL, TIME_PER_CALL).run(call);
		}
		catch (WorkBudget.ExhaustedException | StackOverflowError ex) {
			throw new GrammarException(GrammarException.Kind.TOO_COMPLEX,
					"following it through this text takes more work than one token is allowed");
		}
	}

}
