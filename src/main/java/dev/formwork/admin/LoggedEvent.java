package dev.formwork.admin;

import java.time.Instant;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonInclude.Include;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.PropertyNamingStrategies;
import tools.jackson.databind.annotation.JsonNaming;

/** A fallback event with the request and the schema that it came from. */
@JsonNaming(PropertyNamingStrategies.SnakeCaseStrategy.class)
record LoggedEvent(Instant time, String requestId, String type, String pointer, String detail,
		@Nullable SchemaName schema, @JsonInclude(Include.NON_NULL) @Nullable String keyword,
		@JsonInclude(Include.NON_NULL) @Nullable String wanted,
		@JsonInclude(Include.NON_NULL) @Nullable Double probability) {
}
