package dev.formwork.generation;

import java.time.Duration;

import org.hibernate.validator.constraints.time.DurationMin;

import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.validation.annotation.Validated;

/**
 * How long a stopping server waits for its requests. By default every document is closed
 * within the 30 seconds that Kubernetes gives a pod.
 *
 * @param drainTime for requests to end by themselves
 * @param closeTime for the model to wind down the rest
 */
@Validated
@ConfigurationProperties("formwork.shutdown")
record ShutdownProperties(@DefaultValue("20s") @DurationMin Duration drainTime,
		@DefaultValue("8s") @DurationMin Duration closeTime) {
}
