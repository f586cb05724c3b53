package dev.formwork.admin.schemas;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.formwork.constraint.FallbackEvent;
import dev.formwork.support.Internal;
import dev.formwork.support.Texts;

import org.springframework.stereotype.Component;

/**
 * Counts, for each schema and each of its fields, the values that did not come out as the
 * model meant them.
 */
@Component
@Internal
public class FieldTallies {

	private static final int MOST_SCHEMAS = 500;

	/** A map's keys are the model's, so a schema can have any number of fields. */
	private static final int MOST_FIELDS = 100;

	private static final int LONGEST_POINTER = 200;

	private static final int MOST_KEYWORDS = 5;

	private static final Pattern INDEX = Pattern.compile("/\\d+(?=/|$)");

	/** Both levels keep what is counted most often. */
	private final Cache<String, Cache<String, Tally>> schemas = Caffeine.newBuilder()
		.executor(Runnable::run)
		.maximumSize(MOST_SCHEMAS)
		.build();

	public void count(String schemaId, FallbackEvent event) {
		Tally one = switch (event.type()) {
			case VALUE_OVERRULED -> new Tally("", 1, 0, 0, 0, Optional.ofNullable(event.keyword()).stream().toList());
			case VALUE_WITHHELD -> new Tally("", 0, 1, 0, 0, List.of());
			case CLOSED_EARLY, TRUNCATED -> new Tally("", 0, 0, 1, 0, List.of());
			case VALUE_FILLED -> new Tally("", 0, 0, 0, 1, List.of());
			default -> null;
		};
		if (one != null) {
			String field = INDEX.matcher(Texts.keepChars(event.pointer(), LONGEST_POINTER, Texts.ELLIPSIS))
				.replaceAll("/*");
			this.schemas
				.get(schemaId, (_) -> Caffeine.newBuilder().executor(Runnable::run).maximumSize(MOST_FIELDS).build())
				.asMap()
				.merge(field, new Tally(field, 0, 0, 0, 0, List.of()).plus(one), Tally::plus);
		}
	}

	/** The worst field first. */
	public List<Tally> of(String schemaId) {
		return Optional.ofNullable(this.schemas.getIfPresent(schemaId))
			.stream()
			.flatMap((fields) -> fields.asMap().values().stream())
			.sorted(Comparator.comparingLong(Tally::total).reversed().thenComparing(Tally::pointer))
			.toList();
	}

	/**
	 * The counts of one field.
	 *
	 * @param pointer with {@code *} for every index
	 * @param keywords those that overruled it
	 */
	public record Tally(String pointer, long overruled, long withheld, long cutShort, long filled,
			List<String> keywords) {

		long total() {
			return this.overruled + this.withheld + this.cutShort + this.filled;
		}

		private Tally plus(Tally other) {
			return new Tally(this.pointer, this.overruled + other.overruled, this.withheld + other.withheld,
					this.cutShort + other.cutShort, this.filled + other.filled,
					Stream.concat(this.keywords.stream(), other.keywords.stream())
						.distinct()
						.limit(MOST_KEYWORDS)
						.toList());
		}

	}

}
