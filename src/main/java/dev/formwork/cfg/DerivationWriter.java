package dev.formwork.cfg;

import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import dev.formwork.automaton.WorkBudget;
import dev.formwork.grammar.Ending;
import dev.formwork.grammar.Grammar;
import dev.formwork.grammar.Matcher;
import dev.formwork.grammar.RandomWalk;
import dev.formwork.trie.TokenBits;
import org.jspecify.annotations.Nullable;

/**
 * Writes text without a model: the shortest ending from a place, or a random sample.
 * <p>
 * Where spaces are ignored, it puts one between two words, which the shortest ending does
 * not need. The program that reads the text would take {@code FROMa} for one word.
 */
final class DerivationWriter {

	private static final int SAMPLED_TERMINALS = 60;

	private static final int SAMPLED_BYTES = 12;

	private static final int SAMPLED_JSON_TOKENS = 30;

	/**
	 * The chance that a sample ends, or a terminal in it does, at each place where it
	 * can.
	 */
	private static final double ENDING_TEXT = 0.2;

	private static final double ENDING_TERMINAL = 0.3;

	private final ContextFreeGrammar grammar;

	private final Rules rules;

	private final List<Derivation.Part> parts = new ArrayList<>();

	private final ByteArrayOutputStream run = new ByteArrayOutputStream();

	private int lastByte;

	/** The terminal that has just ended, unless it was a token. */
	private @Nullable Scan previous;

	/**
	 * @param lastByte that of the text so far, or 0
	 */
	DerivationWriter(ContextFreeGrammar grammar, int lastByte) {
		this.grammar = grammar;
		this.rules = grammar.rules();
		this.lastByte = lastByte;
	}

	Derivation ending(Scan from) {
		finish(from, new ByteArrayOutputStream(), false);
		for (Frame frame = from.frame(); frame.distance > 0; frame = Objects.requireNonNull(frame.nearest).frame()) {
			writeShortest(Objects.requireNonNull(frame.nearest).position());
		}
		endRun();
		return new Derivation(List.copyOf(this.parts));
	}

	Derivation sample(Scan start, Chart chart, RandomGenerator random) {
		Frame frame = start.frame();
		for (int i = 0; i < SAMPLED_TERMINALS
				&& (frame.distance > 0 || i == 0 || random.nextDouble() > ENDING_TEXT); i++) {
			List<Column.Expected> choices = Stream.of(chart.after(frame).expected)
				.filter(Column.Expected::isVisible)
				.toList();
			if (choices.isEmpty()) {
				break;
			}
			Column.Expected next = choices.get(random.nextInt(choices.size()));
			writeAny(next, random);
			frame = next.frame();
		}
		return ending((this.previous != null && this.previous.frame().equals(frame)) ? this.previous
				: Scan.completing(frame, Rules.DONE));
	}

	private void writeAny(Column.Expected expected, RandomGenerator random) {
		switch (expected.terminal().kind) {
			case Terminal.Tokens tokens -> writeToken(tokens, random.nextInt(TokenBits.count(tokens.members())));
			case Terminal.Json(Grammar schema) -> {
				write(RandomWalk
					.sample(schema, new SplittableRandom(random.nextLong()), SAMPLED_JSON_TOKENS,
							() -> WorkBudget.charge(1))
					.getBytes(StandardCharsets.UTF_8), true, false);
				this.previous = null;
			}
			case Lexer lexer -> {
				ByteArrayOutputStream text = new ByteArrayOutputStream();
				long state = Lexer.START;
				while (text.size() < SAMPLED_BYTES
						&& (text.size() == 0 || !lexer.accepts(state) || random.nextDouble() > ENDING_TERMINAL)
						&& !(lexer instanceof LiteralLexer)) {
					int b = anyByte(lexer, state, random);
					if (b < 0) {
						break;
					}
					text.write(b);
					state = lexer.next(state, b);
				}
				finish(new Scan(expected, state, null), text, true);
			}
		}
	}

	/**
	 * Printable ASCII is preferred, so that a sample can be read. Returns -1 if no byte
	 * may come.
	 */
	private static int anyByte(Lexer lexer, long state, RandomGenerator random) {
		int[] alive = IntStream.range(0, 0x100).filter((b) -> lexer.next(state, b) != Lexer.DEAD).toArray();
		int[] printable = Arrays.stream(alive).filter((b) -> b >= ' ' && b <= '~').toArray();
		int[] choices = (printable.length > 0) ? printable : alive;
		return (choices.length > 0) ? choices[random.nextInt(choices.length)] : -1;
	}

	/** Writes the shortest text for the rest of a production. */
	private void writeShortest(int start) {
		Deque<Integer> open = new ArrayDeque<>(List.of(start));
		while (!open.isEmpty()) {
			WorkBudget.charge(2);
			int position = open.pop();
			if (this.rules.restAt[position] == 0) {
				continue;
			}
			open.push(position + 1);
			int symbol = this.rules.symbolAt[position];
			Terminal terminal = this.rules.terminals[symbol];
			if (terminal == null) {
				open.push(this.rules.shortestProduction[symbol]);
			}
			else if (terminal.kind instanceof Terminal.Tokens tokens) {
				writeToken(tokens, 0);
			}
			else if (terminal.shortest > 0) {
				finish(new Scan(new Column.Expected(terminal, Frame.ACCEPT, position), Lexer.START,
						(terminal.kind instanceof Terminal.Json(Grammar schema)) ? schema.newMatcher() : null),
						new ByteArrayOutputStream(), true);
			}
		}
	}

	/**
	 * Takes a terminal to its nearest match.
	 * @param text the part of it that has been chosen and not written
	 * @param begins whether none of it has been written
	 */
	private void finish(Scan scan, ByteArrayOutputStream text, boolean begins) {
		Matcher json = scan.json();
		if (json != null) {
			Ending ending = json.ending();
			write(ending.bytes(), begins, !ending.placeholders().isEmpty());
			this.previous = null;
			return;
		}
		Lexer lexer = scan.lexer();
		long state = scan.state();
		boolean madeUp = false;
		while (!lexer.accepts(state)) {
			WorkBudget.charge(WorkBudget.STEPS_PER_ENTRY);
			madeUp = madeUp || lexer.picksFreely(state);
			int b = lexer.towardsMatch(state);
			text.write(b);
			state = lexer.next(state, b);
		}
		write(text.toByteArray(), begins, madeUp);
		this.previous = new Scan(scan.expected(), state, null);
	}

	private void write(byte[] text, boolean begins, boolean madeUp) {
		if (text.length == 0) {
			return;
		}
		if (madeUp) {
			endRun();
		}
		int separator = begins ? separatorBefore(text[0] & 0xFF) : Lexer.NO_SEPARATOR;
		if (separator != Lexer.NO_SEPARATOR) {
			this.run.write(separator);
		}
		this.run.writeBytes(text);
		this.lastByte = text[text.length - 1] & 0xFF;
		if (madeUp) {
			this.parts.add(new Derivation.Part(this.run.toByteArray(), -1, true));
			this.run.reset();
		}
	}

	private int separatorBefore(int b) {
		boolean joinsWords = isWordByte(this.lastByte) && isWordByte(b);
		Scan previous = this.previous;
		if (previous != null && previous.takesLongestMatch()) {
			return (joinsWords || !previous.canEndBefore(b)) ? previous.lexer().separator(previous.state())
					: Lexer.NO_SEPARATOR;
		}
		return (joinsWords && this.grammar.ignoresSpace()) ? ' ' : Lexer.NO_SEPARATOR;
	}

	private static boolean isWordByte(int b) {
		return b >= 0x80 || b == '_' || Character.isLetterOrDigit(b);
	}

	private void writeToken(Terminal.Tokens tokens, int place) {
		endRun();
		BitSet members = BitSet.valueOf(tokens.members());
		WorkBudget.charge(tokens.members().length / 8);
		int token = members.stream().skip(place).findFirst().orElseThrow();
		this.parts
			.add(new Derivation.Part(this.grammar.index().vocabulary().bytes(token), token, members.cardinality() > 1));
		this.previous = null;
	}

	private void endRun() {
		if (this.run.size() > 0) {
			this.parts.add(new Derivation.Part(this.run.toByteArray(), -1, false));
			this.run.reset();
		}
	}

}
