package dev.formwork.web;

import org.apache.tomcat.util.buf.EncodedSolidusHandling;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.StreamWriteConstraints;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.cfg.EnumFeature;
import tools.jackson.databind.cfg.JsonNodeFeature;

import org.springframework.boot.jackson.autoconfigure.JsonFactoryBuilderCustomizer;
import org.springframework.boot.jackson.autoconfigure.JsonMapperBuilderCustomizer;
import org.springframework.boot.tomcat.TomcatConnectorCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Sets up the reading of paths and JSON. */
@Configuration(proxyBeanMethods = false)
class ApiConfiguration {

	/**
	 * Above the depth limit for schemas, so that a schema that is too deep gets that
	 * limit's clearer error.
	 */
	private static final int MAX_NESTING = 1000;

	@Bean
	JsonFactoryBuilderCustomizer nestingLimit() {
		return (factory) -> factory
			.streamReadConstraints(StreamReadConstraints.builder().maxNestingDepth(MAX_NESTING).build())
			.streamWriteConstraints(StreamWriteConstraints.builder().maxNestingDepth(MAX_NESTING).build());
	}

	@Bean
	JsonMapperBuilderCustomizer wireFormat() {
		// A schema's bounds and constants must not pass through a double.
		return (mapper) -> mapper.enable(JsonNodeFeature.USE_BIG_DECIMAL_FOR_FLOATS)
			.disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
			.disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
			.enable(MapperFeature.ACCEPT_CASE_INSENSITIVE_ENUMS)
			.enable(EnumFeature.FAIL_ON_NUMBERS_FOR_ENUMS);
	}

	/** Clients escape the slash in a model's id, which Tomcat refuses by default. */
	@Bean
	TomcatConnectorCustomizer escapedSlashes() {
		return (connector) -> connector.setEncodedSolidusHandling(EncodedSolidusHandling.PASS_THROUGH.getValue());
	}

}
