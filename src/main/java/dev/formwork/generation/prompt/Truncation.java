package dev.formwork.generation.prompt;

import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.IntStream;

import dev.formwork.generation.Message;
import dev.formwork.generation.Message.Role;

/**
 * Leaves the oldest turns out of a conversation. System messages and the user's last
 * message always stay. Whole exchanges go first, each from a user's message to the next.
 * Then go the rounds of calls since the last one, so a result never loses its call.
 */
final class Truncation {

	private Truncation() {
	}

	/** The longest form that fits, or else the shortest that there is. */
	static List<Message> shorten(List<Message> messages, Predicate<List<Message>> fits) {
		if (messages.isEmpty() || fits.test(messages)) {
			return messages;
		}
		int question = messages.stream().map(Message::role).toList().lastIndexOf(Role.USER);
		int[] starts = IntStream.range(0, messages.size())
			.filter((i) -> i == 0 || messages.get(i).role() == ((i <= question) ? Role.USER : Role.ASSISTANT))
			.toArray();
		int low = 0;
		for (int high = starts.length - 1; low < high;) {
			int middle = (low + high) >>> 1;
			if (fits.test(from(starts[middle], question, messages))) {
				high = middle;
			}
			else {
				low = middle + 1;
			}
		}
		return from(starts[low], question, messages);
	}

	/** Each message keeps the index by which a field's source names it. */
	private static List<Message> from(int start, int question, List<Message> messages) {
		return IntStream.range(0, messages.size())
			.filter((i) -> i >= start || i == question || messages.get(i).role() == Role.SYSTEM)
			.mapToObj((i) -> messages.get(i).at(Objects.requireNonNullElse(messages.get(i).index(), i)))
			.toList();
	}

}
