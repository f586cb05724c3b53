package dev.formwork.cfg;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;

import dev.formwork.automaton.WorkBudget;
import dev.formwork.trie.TokenBits;
import org.jspecify.annotations.Nullable;

/**
 * Where a text stands: every terminal that it may be in, each with what follows it. A
 * boundary between terminals is a scan that can end, so only the next byte decides which
 * of them did. Immutable.
 */
record ParserState(List<Scan> scans) {

	/** Among more scans than this, a set finds repeats sooner than a list. */
	private static final int FEW = 12;

	/** Null if the byte may not come. */
	@Nullable ParserState after(int b, Chart chart) {
		List<Scan> next = new ArrayList<>(2);
		List<Frame> completed = List.of();
		for (Scan scan : this.scans) {
			addIfAlive(scan.after(b), next);
			if (scan.canEndBefore(b)) {
				completed = with(completed, scan.frame());
			}
		}
		Column column = completed.isEmpty() ? null : chart.after(completed);
		if (column != null && TokenBits.contains(column.firstBytes, b)) {
			for (Column.Expected expected : column.expected) {
				addIfAlive(Scan.beginning(expected, b), next);
			}
		}
		if (next.size() > FEW) {
			WorkBudget.charge(4L * next.size());
			return new ParserState(List.copyOf(new LinkedHashSet<>(next)));
		}
		return next.isEmpty() ? null : new ParserState(next);
	}

	private static void addIfAlive(@Nullable Scan scan, List<Scan> scans) {
		if (scan != null && (scans.size() > FEW || !scans.contains(scan))) {
			scans.add(scan);
		}
	}

	private static List<Frame> with(List<Frame> frames, Frame frame) {
		if (frames.isEmpty()) {
			return List.of(frame);
		}
		List<Frame> more = (frames.size() == 1) ? new ArrayList<>(frames) : frames;
		more.add(frame);
		return more;
	}

	/** What may come once the scans that can end here have; null if none can. */
	@Nullable Column atBoundary(Chart chart) {
		List<Frame> completed = List.of();
		for (Scan scan : this.scans) {
			completed = scan.canEnd() ? with(completed, scan.frame()) : completed;
		}
		return completed.isEmpty() ? null : chart.after(completed);
	}

	/** The scan from which the text can end soonest. */
	Scan nearest() {
		return Collections.min(this.scans, Comparator.comparingInt(Scan::distance));
	}

	boolean canEnd() {
		for (Scan scan : this.scans) {
			if (scan.frame().distance == 0 && scan.canEnd()) {
				return true;
			}
		}
		return false;
	}

}
