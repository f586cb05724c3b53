package dev.formwork.openai;

import jakarta.validation.constraints.DecimalMax;
import jakarta.validation.constraints.PositiveOrZero;

import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.validation.annotation.Validated;

/** The sampling settings for a request that sets none. */
@Validated
@ConfigurationProperties("formwork.sampling")
record SamplingProperties(@DefaultValue("1") @PositiveOrZero @DecimalMax("2") double temperature,
		@DefaultValue("1") @PositiveOrZero @DecimalMax("1") double topP, @DefaultValue("0") @PositiveOrZero int topK,
		@DefaultValue("0") @PositiveOrZero @DecimalMax("1") double minP) {
}
