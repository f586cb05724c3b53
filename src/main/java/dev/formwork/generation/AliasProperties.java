package dev.formwork.generation;

import java.util.Map;

import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * Further names for the served models.
 *
 * @param aliases a model for each name, and under {@code *} for any name that is
 * otherwise unknown
 */
@ConfigurationProperties("formwork")
record AliasProperties(@DefaultValue Map<String, String> aliases) {
}
