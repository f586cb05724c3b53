package dev.formwork.generation;

import java.util.Comparator;
import java.util.List;

import org.jspecify.annotations.Nullable;

/** Cuts free text at the first stop string, holding back whatever may begin one. */
final class StopStrings {

	private final List<String> stops;

	private String held = "";

	private @Nullable String met;

	StopStrings(List<String> stops) {
		this.stops = stops.stream().filter((stop) -> !stop.isEmpty()).toList();
	}

	/** Returns the text that is now known to come before any stop string. */
	String append(String more) {
		if (isStopped()) {
			return "";
		}
		String text = this.held + more;
		this.met = this.stops.stream().filter(text::contains).min(Comparator.comparingInt(text::indexOf)).orElse(null);
		if (this.met != null) {
			this.held = "";
			return text.substring(0, text.indexOf(this.met));
		}
		int end = 0;
		while (end < text.length() && !beginsStop(text, end)) {
			end = text.offsetByCodePoints(end, 1);
		}
		this.held = text.substring(end);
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
		return this.met != null;
	}

	/** The stop string that ended the text, if one has. */
	@Nullable String met() {
		return this.met;
	}

}
