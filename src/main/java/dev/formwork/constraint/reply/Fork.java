package dev.formwork.constraint.reply;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;

import dev.formwork.constraint.AllowedTokens;
import dev.formwork.constraint.symbols.Lexicon;
import dev.formwork.constraint.symbols.Output;
import dev.formwork.support.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * A choice between fixed sequences of symbols, the <em>routes</em>, and perhaps another
 * phase for a reply that takes none of them. Immutable.
 * <p>
 * With tools and a schema, <code>{"name": "</code> may begin a call or an answer. The
 * fork writes nothing until it knows which. If a route is completed, its symbols are
 * dropped and its target takes over. If the reply leaves every route, the other phase
 * reads all the symbols from the start.
 */
final class Fork implements Phase {

	private final Routes routes;

	private final @Nullable Phase otherwise;

	/** The routes that are still open, which share their first {@code depth} symbols. */
	private final int from;

	private final int to;

	private final int depth;

	private Fork(Routes routes, @Nullable Phase otherwise, int from, int to, int depth) {
		this.routes = routes;
		this.otherwise = otherwise;
		this.from = from;
		this.to = to;
		this.depth = depth;
	}

	/** Passes over the symbols, if they come before the phase. */
	static Fork skipping(Lexicon lexicon, byte[] symbols, Phase next) {
		return of(lexicon, List.of(new Route(symbols, (_) -> next.copy())), next);
	}

	/** No route may be the start of another. */
	static Fork of(Lexicon lexicon, List<Route> routes, @Nullable Phase otherwise) {
		return of(lexicon, routes, otherwise, null, false);
	}

	/** A fork that must be taken, and leads to {@code atEnd} if the reply stops in it. */
	static Fork settlingTo(Lexicon lexicon, List<Route> routes, @Nullable Phase atEnd) {
		return of(lexicon, routes, null, atEnd, false);
	}

	/** A fork between the tools that the arguments just written may be for. */
	static Fork ofNames(Lexicon lexicon, List<Route> routes) {
		return of(lexicon, routes, null, null, true);
	}

	private static Fork of(Lexicon lexicon, List<Route> routes, @Nullable Phase otherwise, @Nullable Phase atEnd,
			boolean namesCall) {
		List<Route> sorted = routes.stream()
			.sorted(Comparator.comparing(Route::symbols, Arrays::compareUnsigned))
			.toList();
		byte[][] symbols = sorted.stream().map(Route::symbols).toArray(byte[][]::new);
		return new Fork(new Routes(lexicon, sorted, symbols, atEnd, namesCall), otherwise, 0, symbols.length, 0);
	}

	@Override
	public @Nullable Phase read(byte symbol, Output output) {
		byte[][] symbols = this.routes.symbols();
		int first = Bytes.lowerBound(symbols, this.from, this.to, this.depth, symbol & 0xFF);
		int end = Bytes.lowerBound(symbols, first, this.to, this.depth, (symbol & 0xFF) + 1);
		if (first == end) {
			Phase other = leave(output);
			return (other != null) ? other.read(symbol, output) : null;
		}
		if (symbols[first].length == this.depth + 1) {
			return this.routes.sorted().get(first).target().apply(output);
		}
		return new Fork(this.routes, this.otherwise, first, end, this.depth + 1);
	}

	/** A token that takes no route goes to the other phase whole. */
	@Override
	public @Nullable Phase read(int token, Lexicon lexicon, Output output) {
		boolean passes = this.depth == 0
				&& Arrays.stream(this.routes.symbols()).noneMatch((route) -> lexicon.startsWith(token, route[0]));
		return (passes && this.otherwise != null) ? this.otherwise.copy().read(token, lexicon, output)
				: Phase.super.read(token, lexicon, output);
	}

	/** The other phase after the symbols so far, if it reads them. */
	private @Nullable Phase leave(Output output) {
		return (this.otherwise != null)
				? this.otherwise.copy().read(Arrays.copyOf(this.routes.symbols()[this.from], this.depth), output)
				: null;
	}

	@Override
	public void allow(AllowedTokens allowed) {
		Phase other = leave(Output.NOWHERE);
		if (other != null) {
			other.allow(allowed);
		}
		else {
			allowed.clear();
		}
		ReadableTokens.addAll(this.routes.lexicon(), new Fork(this.routes, null, this.from, this.to, this.depth),
				allowed);
	}

	@Override
	public byte[] forced() {
		if (leave(Output.NOWHERE) != null) {
			return Bytes.NONE;
		}
		byte[] first = this.routes.symbols()[this.from];
		int parting = Arrays.mismatch(first, this.routes.symbols()[this.to - 1]);
		return Arrays.copyOfRange(first, this.depth, (parting < 0) ? first.length : parting);
	}

	@Override
	public Phase settle(Output output) {
		Phase other = (leave(Output.NOWHERE) != null) ? leave(output) : this.routes.atEnd();
		return (other != null) ? other.settle(output) : this;
	}

	@Override
	public String expected() {
		return "the start of an answer or a tool call, or a call's end";
	}

	@Override
	public boolean awaitsName() {
		return this.routes.namesCall();
	}

	/**
	 * @param target gives the phase at the route's end, and writes what begins it
	 */
	@SuppressWarnings("ArrayRecordComponent")
	record Route(byte[] symbols, Function<Output, Phase> target) {
	}

	@SuppressWarnings("ArrayRecordComponent")
	private record Routes(Lexicon lexicon, List<Route> sorted, byte[][] symbols, @Nullable Phase atEnd,
			boolean namesCall) {
	}

}
