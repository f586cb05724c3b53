package dev.formwork.constraint;

import dev.formwork.schema.SchemaLimits;
import jakarta.validation.constraints.Max;
import jakarta.validation.constraints.Positive;
import org.jspecify.annotations.Nullable;

import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;
import org.springframework.validation.annotation.Validated;

/**
 * What schemas may cost. A limit that is not set is the engine's own.
 *
 * @param cacheSize the memory for compiled grammars
 */
@Validated
@ConfigurationProperties("formwork.schemas")
record SchemaProperties(@Nullable DataSize maxSize, @Positive @Max(900) @Nullable Integer maxDepth,
		@Positive @Nullable Long maxWork, @DefaultValue("128MB") DataSize cacheSize) {

	SchemaProperties {
		if (maxSize != null && (maxSize.toBytes() <= 0 || maxSize.toMegabytes() > 1024)) {
			throw new IllegalArgumentException("formwork.schemas.max-size must be from 1B to 1GB");
		}
	}

	SchemaLimits limits() {
		SchemaLimits defaults = SchemaLimits.DEFAULTS;
		return new SchemaLimits((this.maxSize != null) ? Math.toIntExact(this.maxSize.toBytes()) : defaults.maxBytes(),
				(this.maxDepth != null) ? this.maxDepth : defaults.maxDepth(),
				(this.maxWork != null) ? this.maxWork : defaults.maxWork());
	}

}
