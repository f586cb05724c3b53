package dev.formwork.generation.prompt;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

import dev.formwork.support.Internal;

/** A closed question about a text, and the words in which a model is asked it. */
@Internal
public record Question(String instructions, List<Option> options) {

	/**
	 * A token has at least one byte. With a number added and its end, a label so stays
	 * within the tokens that can be scored.
	 */
	private static final int LONGEST_LABEL_BYTES = 40;

	/** Whatever would break a line, or need an escape in JSON. */
	private static final Pattern AWKWARD = Pattern.compile("[\\s\\p{Cc}\\p{Cs}\\p{Z}\"\\\\]+");

	/**
	 * What the model answers for each option: its name, made short, plain and distinct.
	 */
	public List<String> labels() {
		List<String> labels = new ArrayList<>();
		Set<String> taken = new HashSet<>();
		for (Option option : this.options) {
			String plain = shorten(AWKWARD.matcher(option.name()).replaceAll(" ").strip()).strip();
			String label = plain;
			for (int number = labels.size() + 1; label.isEmpty() || !taken.add(label); number++) {
				label = (plain + " (" + number + ")").strip();
			}
			labels.add(label);
		}
		return labels;
	}

	private static String shorten(String name) {
		int end = 0;
		for (int bytes = 0; end < name.length();) {
			String character = Character.toString(name.codePointAt(end));
			bytes += character.getBytes(StandardCharsets.UTF_8).length;
			if (bytes > LONGEST_LABEL_BYTES) {
				break;
			}
			end += character.length();
		}
		return name.substring(0, end);
	}

	/**
	 * The user's message that asks this. The text comes first, so that all the questions
	 * about it begin alike and the model reads it once.
	 */
	public String about(String text) {
		List<String> labels = labels();
		StringBuilder message = new StringBuilder("Text: \"\"\"").append(text)
			.append("\"\"\"\n\nQuestion: ")
			.append(this.instructions);
		for (int i = 0; i < labels.size(); i++) {
			String meaning = this.options.get(i).meaningOf(labels.get(i));
			if (!meaning.isEmpty()) {
				message.append("\n- ").append(labels.get(i)).append(": ").append(meaning);
			}
		}
		return message.append("\nAnswer with only one of these: ").append(String.join(", ", labels)).toString();
	}

	/**
	 * One of the answers that may be given.
	 *
	 * @param description empty if there is none
	 */
	public record Option(String name, String description) {

		/** What a label leaves unsaid. */
		private String meaningOf(String label) {
			if (label.equals(this.name)) {
				return this.description;
			}
			return this.description.isEmpty() ? this.name : this.name + " - " + this.description;
		}

	}

}
