package dev.formwork.automaton;

/**
 * The flags {@code i}, {@code m} and {@code s}, as they hold at one place in a pattern.
 */
record Flags(boolean ignoreCase, boolean multiline, boolean dotAll) {

	static final Flags NONE = new Flags(false, false, false);

	/**
	 * @param change letters to switch on, then perhaps a hyphen and letters to switch off
	 */
	Flags with(String change) {
		return new Flags(changed(ignoreCase, 'i', change), changed(multiline, 'm', change),
				changed(dotAll, 's', change));
	}

	private static boolean changed(boolean before, char letter, String change) {
		int at = change.indexOf(letter);
		return (at < 0) ? before : change.lastIndexOf('-', at) < 0;
	}

}
