package dev.formwork.openai;

import java.util.List;

import dev.formwork.constraint.check.SentSchema;
import dev.formwork.web.RequestConstraints;
import dev.formwork.web.SchemaValue;
import io.swagger.v3.oas.annotations.media.Schema;
import jakarta.validation.constraints.Max;
import jakarta.validation.constraints.NotNull;
import jakarta.validation.constraints.PositiveOrZero;
import org.jspecify.annotations.Nullable;

/**
 * The body of {@code POST /v1/schemas/check}.
 *
 * @param model whose vocabulary to use
 */
record SchemaCheckRequest(@SchemaValue(required = true) @Schema(implementation = Object.class) SentSchema schema,
		@Nullable List<@NotNull String> texts,
		@PositiveOrZero @Max(SchemaCheckRequest.MAX_SAMPLES) @Nullable Integer samples, @Nullable Long seed,
		@Nullable RequestConstraints constraints, @Nullable String model) {

	static final int MAX_SAMPLES = 100;

}
