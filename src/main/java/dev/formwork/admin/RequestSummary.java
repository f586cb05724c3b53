package dev.formwork.admin;

import java.time.Instant;
import java.util.Comparator;
import java.util.Set;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.formwork.support.Internal;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.PropertyNamingStrategies;
import tools.jackson.databind.annotation.JsonNaming;

/**
 * A request as a row of a list. Its pointer, expectation and diagnosis are those of one
 * choice: a stuck one if there is any.
 *
 * @param outcome null while the request is live
 * @param model null until it is loaded
 * @param tokens of all choices together, as are {@code maxTokens} and the speed
 * @param pointer null unless a document is being written
 * @param key the API key's label, such as "key 2"
 * @param schemaIds of the answer and of every tool
 */
@JsonNaming(PropertyNamingStrategies.SnakeCaseStrategy.class)
@Internal
public record RequestSummary(String id, String phase, @Nullable String outcome, @Nullable String model, Instant arrival,
		double ageSeconds, int promptTokens, int tokens, int maxTokens, @Nullable Double tokensPerSecond, int choice,
		@Nullable String pointer, @Nullable String expected, @Nullable SchemaName schema, @Nullable Diagnosis diagnosis,
		int cachedTokens, @Nullable String key, Set<String> eventTypes, @JsonIgnore Set<String> schemaIds) {

	/** Stuck requests first, and then the oldest. */
	static final Comparator<RequestSummary> URGENCY = Comparator
		.comparing((RequestSummary request) -> request.diagnosis() == null)
		.thenComparing(RequestSummary::arrival);

}
