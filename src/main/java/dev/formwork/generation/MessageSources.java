package dev.formwork.generation;

import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

import dev.formwork.constraint.FieldReport;
import dev.formwork.constraint.confidence.Sources;
import dev.formwork.generation.Message.Role;
import dev.formwork.span.SpanFinder;

/**
 * Finds values in a request's messages, and remembers each search. The user's text and
 * tool results come first: a value that an earlier reply or an example in the system
 * prompt repeats is still from there.
 */
final class MessageSources implements Sources {

	private final List<Message> messages;

	private final SpanFinder given;

	private final SpanFinder others;

	private final Map<String, Optional<FieldReport.Source>> found = new HashMap<>();

	private final Map<String, Boolean> repeated = new HashMap<>();

	MessageSources(List<Message> messages) {
		this.messages = messages;
		this.given = finder(messages, EnumSet.of(Role.USER, Role.TOOL));
		this.others = finder(messages, EnumSet.of(Role.SYSTEM, Role.ASSISTANT));
	}

	private static SpanFinder finder(List<Message> messages, Set<Role> roles) {
		return new SpanFinder(messages.stream()
			.map((message) -> (roles.contains(message.role()) && !Objects.equals(message.index(), Message.UNLISTED))
					? message.content() : "")
			.toList());
	}

	@Override
	public synchronized Optional<FieldReport.Source> find(String value) {
		return this.found.computeIfAbsent(value,
				(_) -> this.given.find(value).or(() -> this.others.find(value)).map(this::asListed));
	}

	private FieldReport.Source asListed(SpanFinder.Span span) {
		return new FieldReport.Source(
				Objects.requireNonNullElse(this.messages.get(span.message()).index(), span.message()), span.start(),
				span.end());
	}

	@Override
	public boolean isRepeated(String value) {
		return this.repeated.computeIfAbsent(value,
				(_) -> (this.given.find(value).isPresent() ? this.given : this.others).isRepeated(value));
	}

}
