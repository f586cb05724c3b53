package dev.formwork.generation;

import java.util.List;

/** Cuts free text at the first stop string, holding back whatever may begin one. */
final class StopStrings {

	private final List<String> stops;

	private String held = "";

	private boolean stopped;

	StopStrings(List<String> stops) {
		this.stops = stops.stream().filter((stop) -> !stop.isEmpty()).toList();
	}

	/** Returns the text that is now known to come before any stop string. */
	String append(String more) {
		if (this.stopped) {
			return "";
		}
		String text = this.held + more;
		int end = this.stops.stream().mapToInt(text::indexOf).filter((at) -> at >= 0).min().orElse(-1);
		this.stopped = end >= 0;
		if (!this.stopped) {
			end = 0;
			while (end < text.length() && !beginsStop(text, end)) {
				end = text.offsetByCodePoints(end, 1);
			}
		}
		this.held = this.stopped ? "" : text.substring(end);
		return text.substring(0, end);
	}

	private boolean beginsStop(String text, int at) {
		return this.stops.stream().anyMatch((stop) -> text.regionMatches(at, stop, 0, text.length() - at));
	}

	/** Returns what was held back. */
	String finish() {
		String rest = this.held;
		this.held = "";
		return rest;
	}

	boolean isStopped() {
		return this.stopped;
	}

}
