package dev.formwork.constraint.reply;

import java.util.Arrays;
import java.util.function.IntPredicate;

import dev.formwork.constraint.AllowedTokens;
import dev.formwork.constraint.conflict.Conflict;
import dev.formwork.constraint.conflict.Conflict.Site;
import dev.formwork.constraint.conflict.TokenOdds;
import dev.formwork.constraint.symbols.JsonCursor;
import dev.formwork.constraint.symbols.JsonCursor.Position;
import dev.formwork.constraint.symbols.Lexicon;
import dev.formwork.constraint.symbols.Output;
import dev.formwork.grammar.Matcher.Cap;
import dev.formwork.grammar.OpenContainer;
import dev.formwork.support.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * Finds the steps of one sequence at which the mask may have changed a value.
 * <p>
 * A step is a {@link Conflict} if the model's likeliest token is forbidden, the forbidden
 * tokens have most of the probability, and the byte that the grammar refuses belongs to a
 * value or decides an array's length. The token <code>",</code> at the end of an array
 * that is full, for example, is refused at its comma: the string is as the model wanted
 * it, and the conflict is over one more item. Keys and whitespace are never in conflict.
 */
final class ConflictFinder {

	/** With more than this, the model would sooner have broken the schema than not. */
	private static final double CLEARLY = 0.5;

	/**
	 * A model whose likeliest token has less than this is about to write nothing clear.
	 */
	private static final double LEAST_FOR_LIKELIEST = 0.1;

	private @Nullable Subject lastSubject;

	private int lastPosition;

	/** Whether the next step may decide or end a value, and so needs every logit. */
	static boolean judges(Document document) {
		return switch (document.cursor().position()) {
			case IN_KEY, BEFORE_COLON -> false;
			// After "1," a digit would make the comma part of the number.
			case BEFORE_KEY -> document.notation().undecidedSince() != null;
			case BEFORE_VALUE -> !opensRootContainer(document);
			case IN_STRING, IN_NUMBER, IN_LITERAL, AFTER_VALUE -> true;
		};
	}

	/** As {@link #judges(Document)}, for a step whose token the grammar dictates. */
	static boolean judgesForced(Document document) {
		JsonCursor cursor = document.cursor();
		return judges(document) && cursor.position() != Position.BEFORE_KEY
				&& (cursor.position() != Position.AFTER_VALUE || cursor.isInArray() || document.accepts(Bytes.of('}')));
	}

	/**
	 * Whether a token goes from a key straight into a string, as <code>":"</code> does.
	 * To dictate it is to decide that the value is a string.
	 */
	static boolean opensStringFromKey(Document document, int token) {
		Position position = document.cursor().position();
		return (position == Position.IN_KEY || position == Position.BEFORE_COLON)
				&& document.copy().read(document.lexicon().symbols(token), Output.NOWHERE) instanceof Document after
				&& after.cursor().position() == Position.IN_STRING;
	}

	/** What a model would put before a root container is a code fence or a preamble. */
	private static boolean opensRootContainer(Document document) {
		return document.cursor().isAtRoot() && (document.accepts(Bytes.of('{')) || document.accepts(Bytes.of('[')));
	}

	/**
	 * @param position how many tokens the reply has before the step
	 * @param call the index of the call that the document belongs to, or -1
	 */
	@Nullable Conflict find(Document document, TokenOdds odds, AllowedTokens allowed, int position, int call) {
		IntPredicate isShape = (token) -> !allowed.contains(token)
				&& "{[".indexOf(Bytes.firstVisible(document.lexicon().symbols(token))) >= 0;
		if (document.cursor().position() == Position.BEFORE_VALUE && isShape.test(odds.likeliest())
				&& !isFull(document)) {
			// A container where none may come is a shape and not a value: a small model
			// would echo the schema there. What counts is its choice among the rest.
			odds = odds.without(isShape);
		}
		int likeliest = odds.likeliest();
		// A run of digits that reaches its cap has an event of its own.
		if (allowed.contains(likeliest) || allowed.count() == 0 || document.matcher().reachedCap() == Cap.DIGITS) {
			return null;
		}
		byte[] wanted = document.lexicon().symbols(likeliest);
		Claim claim = claimOf(document, (wanted.length > 0) ? wanted : Bytes.of(Lexicon.END));
		if (claim == null) {
			return null;
		}
		// One lookahead shows the rest of a value, whatever else is forbidden in it.
		Subject subject = new Subject(call, claim.pointer(), claim.site(), claim.items(), claim.written().length == 0);
		double removed = odds.of((token) -> !allowed.contains(token));
		boolean clear = removed > CLEARLY && odds.of(likeliest) >= LEAST_FOR_LIKELIEST;
		if (!clear || (subject.equals(this.lastSubject) && position < this.lastPosition + Conflict.LOOKAHEAD_TOKENS)) {
			return null;
		}
		this.lastSubject = subject;
		this.lastPosition = position;
		Site site = (document.cursor().isAtRoot() && position == 0) ? Site.START_OF_REPLY : claim.site();
		return new Conflict(position, likeliest, removed, call, claim.pointer(), site, claim.items(), claim::json);
	}

	/** Follows the wanted token up to the symbol that the grammar refuses. */
	private static @Nullable Claim claimOf(Document before, byte[] wanted) {
		Document at = before;
		for (int i = 0; i < wanted.length; i++) {
			Phase next = at.copy().read(wanted[i], Output.NOWHERE);
			if (next instanceof Document document) {
				at = document;
			}
			else if (next != null) {
				return null;
			}
			else if (!isSpacing(at, wanted[i])) {
				return claimAtRefusal(at, Arrays.copyOfRange(wanted, i, wanted.length));
			}
		}
		// The grammar takes the token, but the model was not offered it.
		Position position = before.cursor().position();
		if (position != Position.BEFORE_VALUE && at.cursor().position() == Position.BEFORE_VALUE
				&& !at.cursor().isInArray()) {
			return new Claim(at.matcher().pointer(), Site.OPENING_QUOTE, 0, Bytes.NONE, Bytes.NONE, at.notation());
		}
		return (position == Position.IN_STRING || (position == Position.IN_NUMBER && !isSpacing(before, wanted[0])))
				? onValue(before, wanted) : null;
	}

	private static boolean isSpacing(Document at, byte symbol) {
		return Bytes.isWhitespace(symbol) && at.cursor().stringLength() < 0
				&& (at.cursor().position() != Position.IN_NUMBER || at.canEndScalar());
	}

	private static @Nullable Claim claimAtRefusal(Document at, byte[] refused) {
		JsonCursor cursor = at.cursor();
		Notation.Doubt cutOff = (at.notation() instanceof JsonNotation json) ? json.valueGoingOnWith(refused[0]) : null;
		if (cutOff != null) {
			return new Claim(cutOff.mark().matcher().pointer(), Site.VALUE, 0,
					Bytes.concat(cutOff.mark().cursor().text(), cutOff.symbols()), refused, at.notation());
		}
		boolean onLength = cursor.isInArray() && (refused[0] == ']' || refused[0] == ',');
		return switch (cursor.position()) {
			case BEFORE_KEY, IN_KEY, BEFORE_COLON -> null;
			case IN_STRING, IN_LITERAL -> onValue(at, refused);
			case AFTER_VALUE -> onLength ? onLength(at, 0, refused) : null;
			case IN_NUMBER -> (onLength && at.canEndScalar()) ? onLength(at, 1, refused) : onValue(at, refused);
			case BEFORE_VALUE -> (onLength || isFull(at)) ? onLength(at, 0, refused) : onValue(at, refused);
		};
	}

	/** Whether this is an array that may have no item at all. */
	private static boolean isFull(Document at) {
		return at.cursor().isInArray()
				&& "\"{[-0123456789tfn".chars().noneMatch((first) -> at.accepts(Bytes.of(first)));
	}

	private static Claim onValue(Document at, byte[] refused) {
		String pointer = at.matcher().pointer();
		if (at.cursor().isInArray() && at.cursor().position() == Position.BEFORE_VALUE) {
			OpenContainer array = at.matcher().openContainers().getLast();
			pointer = array.pointer() + "/" + array.count();
		}
		return new Claim(pointer, at.cursor().isInArray() ? Site.ITEM : Site.VALUE, 0, at.cursor().text(), refused,
				at.notation());
	}

	/**
	 * @param openItems 1 if an item is whole, but the matcher has yet to see it end
	 */
	private static Claim onLength(Document at, int openItems, byte[] refused) {
		OpenContainer array = at.matcher().openContainers().getLast();
		return new Claim(array.pointer(), Site.LENGTH, array.count() + openItems, Bytes.NONE, refused, at.notation());
	}

	/**
	 * What a forbidden token is about.
	 *
	 * @param items for an array's length, its items so far
	 * @param written the value's JSON up to the refused symbols
	 */
	@SuppressWarnings("ArrayRecordComponent")
	private record Claim(String pointer, Site site, int items, byte[] written, byte[] refused, Notation notation) {

		byte[] json(byte[] following) {
			return Bytes.concat(this.written, this.notation.toJson(Bytes.concat(this.refused, following)));
		}

	}

	private record Subject(int call, String pointer, Site site, int items, boolean atStart) {
	}

}
