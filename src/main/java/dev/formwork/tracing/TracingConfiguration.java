package dev.formwork.tracing;

import io.micrometer.tracing.exporter.SpanExportingPredicate;

import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Keeps the dashboard's polls, scrapes and probes out of the traces. */
@Configuration(proxyBeanMethods = false)
class TracingConfiguration {

	/** Only the span of an HTTP request has a route. */
	@Bean
	SpanExportingPredicate onlyTheApi() {
		return (span) -> span.getTags().getOrDefault("uri", "/v1/").startsWith("/v1/");
	}

}
