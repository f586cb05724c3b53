package dev.formwork.generation;

import java.time.Duration;

import jakarta.validation.constraints.Positive;
import org.hibernate.validator.constraints.time.DurationMin;

import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.ConstructorBinding;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;
import org.springframework.validation.annotation.Validated;

/**
 * Bounds on requests.
 *
 * @param choices the largest {@code n}
 * @param waitingBytes the bodies of the waiting requests together
 * @param outputTokens the {@code max_tokens} of a request that sets none
 * @param uploadTime how long a body may take to arrive
 * @param uploadSpeed the least that a body must grow by in a second, on average
 * @param windDownTime how long the model may go on writing required values after the time
 * limit or a Finish now
 */
@Validated
@ConfigurationProperties("formwork.limits")
public record LimitProperties(@DefaultValue("8MB") DataSize requestBody, @DefaultValue("16") @Positive int choices,
		@DefaultValue("256") @Positive int tools, @DefaultValue("256") @Positive int waitingRequests,
		@DefaultValue("64MB") DataSize waitingBytes, @DefaultValue("4096") @Positive int outputTokens,
		@DefaultValue("10m") @DurationMin(millis = 1) Duration requestTime,
		@DefaultValue("2m") @DurationMin(millis = 1) Duration uploadTime, @DefaultValue("1KB") DataSize uploadSpeed,
		@DefaultValue("10s") @DurationMin Duration windDownTime) {

	@ConstructorBinding
	public LimitProperties {
		if (requestBody.toBytes() <= 0 || requestBody.toMegabytes() > 1024) {
			throw new IllegalArgumentException("formwork.limits.request-body must be from 1B to 1GB");
		}
		if (waitingBytes.toBytes() <= 0) {
			throw new IllegalArgumentException("formwork.limits.waiting-bytes must be more than 0");
		}
		if (uploadSpeed.isNegative()) {
			throw new IllegalArgumentException("formwork.limits.upload-speed must be 0 or more");
		}
	}

	/** With the defaults for the other limits. */
	public LimitProperties(DataSize requestBody, int choices, int tools, int waitingRequests, DataSize waitingBytes,
			int outputTokens, Duration requestTime) {
		this(requestBody, choices, tools, waitingRequests, waitingBytes, outputTokens, requestTime,
				Duration.ofMinutes(2), DataSize.ofKilobytes(1), Duration.ofSeconds(10));
	}

}
