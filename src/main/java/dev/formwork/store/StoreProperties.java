package dev.formwork.store;

import java.time.Duration;

import dev.formwork.support.Internal;
import org.hibernate.validator.constraints.time.DurationMin;

import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;
import org.springframework.validation.annotation.Validated;

/**
 * How responses are stored.
 *
 * @param store false to keep none, whatever a request asks
 * @param maxSize of all that is kept in memory, of which each API key has an equal share.
 * In Redis it bounds each value.
 */
@Validated
@ConfigurationProperties("formwork.responses")
@Internal
public record StoreProperties(@DefaultValue("true") boolean store, @DefaultValue("64MB") DataSize maxSize,
		@DefaultValue("24h") @DurationMin(millis = 1) Duration maxAge) {
}
