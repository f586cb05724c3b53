package dev.formwork.protocol;

import jakarta.validation.constraints.DecimalMax;
import jakarta.validation.constraints.DecimalMin;
import jakarta.validation.constraints.PositiveOrZero;
import org.jspecify.annotations.Nullable;

import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.validation.annotation.Validated;

/**
 * The sampling settings for a request that sets none. One that is null is left to the
 * model.
 */
@Validated
@ConfigurationProperties("formwork.sampling")
record SamplingProperties(@PositiveOrZero @DecimalMax("2") @Nullable Double temperature,
		@PositiveOrZero @DecimalMax("1") @Nullable Double topP, @PositiveOrZero @Nullable Integer topK,
		@PositiveOrZero @DecimalMax("1") @Nullable Double minP,
		@DecimalMin("0.1") @DecimalMax("10") @Nullable Double repetitionPenalty) {
}
