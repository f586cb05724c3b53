package dev.formwork.admin;

import java.time.Duration;

import dev.formwork.support.Internal;
import jakarta.validation.constraints.PositiveOrZero;

import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;
import org.springframework.validation.annotation.Validated;

/**
 * What operators are shown, and when a request counts as stuck.
 *
 * @param showText whether prompts and outputs are kept and shown
 * @param historyRequests the most finished requests that are kept
 * @param historySize the memory for them
 * @param historyEvents the most fallback events that are kept
 * @param longWait the time in the queue after which a request is flagged
 * @param silence the same for time without a token, and for a client that does not read
 * @param stall the time for one step of a model after which health is DOWN
 * @param recordFields whether each value's confidence is worked out for the dashboard,
 * where a request does not ask for it
 */
@Validated
@ConfigurationProperties("formwork.admin")
@Internal
public record AdminProperties(@DefaultValue("true") boolean showText,
		@DefaultValue("200") @PositiveOrZero int historyRequests, @DefaultValue("16MB") DataSize historySize,
		@DefaultValue("1000") @PositiveOrZero int historyEvents, @DefaultValue("15s") Duration longWait,
		@DefaultValue("5s") Duration silence, @DefaultValue("2m") Duration stall,
		@DefaultValue("true") boolean recordFields) {
}
