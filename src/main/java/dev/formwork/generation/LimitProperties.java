package dev.formwork.generation;

import java.time.Duration;

import jakarta.validation.constraints.Positive;
import org.hibernate.validator.constraints.time.DurationMin;

import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;
import org.springframework.validation.annotation.Validated;

/**
 * Bounds on requests.
 *
 * @param choices the largest {@code n}
 * @param waitingBytes the bodies of the waiting requests together
 * @param outputTokens the {@code max_tokens} of a request that sets none
 */
@Validated
@ConfigurationProperties("formwork.limits")
public record LimitProperties(@DefaultValue("8MB") DataSize requestBody, @DefaultValue("16") @Positive int choices,
		@DefaultValue("256") @Positive int tools, @DefaultValue("256") @Positive int waitingRequests,
		@DefaultValue("64MB") DataSize waitingBytes, @DefaultValue("4096") @Positive int outputTokens,
		@DefaultValue("10m") @DurationMin(millis = 1) Duration requestTime) {

	public LimitProperties {
		if (requestBody.toBytes() <= 0 || requestBody.toMegabytes() > 1024) {
			throw new IllegalArgumentException("formwork.limits.request-body must be from 1B to 1GB");
		}
		if (waitingBytes.toBytes() <= 0) {
			throw new IllegalArgumentException("formwork.limits.waiting-bytes must be more than 0");
		}
	}

}
