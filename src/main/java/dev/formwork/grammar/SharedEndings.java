package dev.formwork.grammar;

import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

import dev.formwork.automaton.WorkBudget;
import dev.formwork.grammar.Ending.Placeholder;
import org.jspecify.annotations.Nullable;

/**
 * Lets one ending stop where it meets an earlier one, so that its cost does not depend on
 * how much of the document is still required.
 * <p>
 * Whatever a model writes as the third of 1,000 required items, the ending after that
 * item is the same. So as an ending passes the end of a member in a container that is
 * open already, the container's {@link Memo} remembers the rest. A later ending is
 * written only up to such a place, and then links to what was remembered there.
 * <p>
 * Under {@code uniqueItems} the rest does depend on the third item. Its size can only
 * shrink, though: if the model took a value that the rest names, the one that the earlier
 * ending had in third place is free instead, and is no longer. Such a rest is shared for
 * its size, as {@link EndingPart} describes.
 * <p>
 * An instance serves one {@link EndingWriter}.
 */
final class SharedEndings {

	/**
	 * So many places are remembered one by one, and then one in so many. An ending that
	 * finds a gap writes it again, and fills it in.
	 */
	private static final int STRIDE = 32;

	/** A rest that is good for its size alone is written anew if it is this short. */
	private static final int SHORT_REST = 64;

	/**
	 * A part begins at a placeholder where it can, because no token spans that anyway. A
	 * longer run of fixed text than this is cut at a member's end.
	 */
	private static final int LONGEST_LEAD = 256;

	private final ByteArrayOutputStream bytes;

	private final List<Placeholder> placeholders;

	private final List<Visit> visits = new ArrayList<>();

	/** The innermost container of the document that the ending has not closed. */
	private @Nullable ContainerState open;

	private int passed;

	private @Nullable EndingPart rest;

	/** Whether the ending has joined a rest that is good for its size alone. */
	private boolean stale;

	/**
	 * @param bytes the writer's output, which grows
	 * @param placeholders the same
	 */
	SharedEndings(ParseState start, ByteArrayOutputStream bytes, List<Placeholder> placeholders) {
		this.open = start.container();
		this.bytes = bytes;
		this.placeholders = placeholders;
	}

	/** Notes a place that the writer has come to, and says whether it may stop there. */
	boolean joinsAt(ContainerState place) {
		if (open == null || !(place.isSameContainer(open) || place.isSameContainer(open.valueStart.parent))) {
			return false;
		}
		open = place;
		Rest known = place.endings.get(place.count());
		if (known != null && needsTheSame(known, place)) {
			boolean exact = isExact(known, place);
			boolean firstStepIsOwn = !placeholders.isEmpty() || (bytes.size() > 0 && known.lead().length == 0);
			if (exact || (firstStepIsOwn && known.lead().length + EndingPart.lengthOf(known.parts()) > SHORT_REST)) {
				bytes.writeBytes(known.lead());
				rest = known.parts();
				stale = !exact;
				return true;
			}
		}
		if (passed++ < STRIDE || passed % STRIDE == 0) {
			visits.add(new Visit(place.endings, place.count(), place.candidates, bytes.size()));
		}
		return false;
	}

	private static boolean needsTheSame(Rest known, ContainerState place) {
		WorkBudget.charge(place.candidates.size());
		boolean same = known.candidates().size() == place.candidates.size();
		for (int i = 0; same && i < place.candidates.size(); i++) {
			ContainerCandidate then = known.candidates().get(i);
			ContainerCandidate now = place.candidates.get(i);
			same = then.constraintId() == now.constraintId() && then.progress().needsTheSameAs(now.progress());
		}
		return same;
	}

	private static boolean isExact(Rest known, ContainerState place) {
		boolean exact = !known.stale() && !place.valueStart.captures();
		for (int i = 0; exact && i < place.candidates.size(); i++) {
			ContainerCandidate now = place.candidates.get(i);
			exact = !now.hasUniqueItems() && now.progress().equals(known.candidates().get(i).progress());
		}
		return exact;
	}

	/** Cuts what was written into parts, last first, and remembers them at each visit. */
	EndingPart toParts() {
		byte[] all = bytes.toByteArray();
		int cut = all.length;
		int next = placeholders.size();
		for (Visit visit : visits.reversed()) {
			while (next > 0 && placeholders.get(next - 1).start() >= visit.offset()) {
				next--;
			}
			if (next < placeholders.size() && placeholders.get(next).start() < cut) {
				cut = prepend(all, placeholders.get(next).start(), cut, next);
			}
			if (cut - visit.offset() > LONGEST_LEAD) {
				cut = prepend(all, visit.offset(), cut, next);
			}
			byte[] lead = Arrays.copyOfRange(all, visit.offset(), cut);
			visit.memo().put(visit.count(), new Rest(visit.candidates(), lead, rest, stale));
		}
		if (cut > 0 || rest == null) {
			prepend(all, 0, cut, 0);
		}
		return ParseState.requireLive(rest);
	}

	/**
	 * Makes a part of a range, and returns its start.
	 * @param first the index of the first placeholder at or after {@code from}
	 */
	private int prepend(byte[] all, int from, int to, int first) {
		List<Placeholder> inside = new ArrayList<>(1);
		for (int i = first; i < placeholders.size() && placeholders.get(i).start() < to; i++) {
			Placeholder value = placeholders.get(i);
			inside.add(new Placeholder(value.pointer(), value.start() - from, value.end() - from, value.begun()));
		}
		rest = new EndingPart(new Ending(Arrays.copyOfRange(all, from, to), List.copyOf(inside)), rest);
		return from;
	}

	/**
	 * What is remembered for one open container, by its number of members. All of its
	 * states share this, so it goes when they do. Any thread may use it.
	 */
	static final class Memo {

		/**
		 * Masks open many containers that never get an ending. A lost race costs time.
		 */
		private volatile @Nullable Map<Integer, Rest> rests;

		private @Nullable Rest get(int count) {
			Map<Integer, Rest> known = rests;
			return (known == null) ? null : known.get(count);
		}

		private void put(int count, Rest rest) {
			Map<Integer, Rest> known = rests;
			if (known == null) {
				known = new ConcurrentHashMap<>();
				rests = known;
			}
			known.put(count, rest);
		}

	}

	private record Visit(Memo memo, int count, List<ContainerCandidate> candidates, int offset) {
	}

	/**
	 * The ending from a member's end.
	 *
	 * @param candidates of the container there
	 * @param lead the fixed text before the parts
	 */
	@SuppressWarnings("ArrayRecordComponent")
	private record Rest(List<ContainerCandidate> candidates, byte[] lead, @Nullable EndingPart parts, boolean stale) {
	}

}
