package dev.formwork.security;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import org.springframework.boot.actuate.endpoint.SanitizableData;
import org.springframework.boot.actuate.endpoint.SanitizingFunction;
import org.springframework.core.env.Environment;
import org.springframework.stereotype.Component;
import org.springframework.util.StringUtils;

/**
 * Keeps secrets out of the {@code env} and {@code configprops} endpoints, even where an
 * operator has them show values. Values are checked as well as names, because the command
 * line, or a variable that a placeholder names, can hold a secret too.
 */
@Component
class SecretMask implements SanitizingFunction {

	/** These also catch a secret that another source overrides. */
	private static final Pattern SECRET_NAME = Pattern.compile("api[-_.]?key|password|secret|redis[._]url|token$",
			Pattern.CASE_INSENSITIVE);

	private static final Pattern ASSIGNMENT = Pattern
		.compile("api[-_.]?keys|admin[-_.]?password|redis[._](url|password)", Pattern.CASE_INSENSITIVE);

	private final List<String> secrets;

	SecretMask(AccessProperties access, Environment environment) {
		Stream<String> others = Stream.of(access.adminPassword(), environment.getProperty("HF_TOKEN", ""),
				environment.getProperty("spring.data.redis.url", ""),
				environment.getProperty("spring.data.redis.password", ""),
				environment.getProperty("HUGGING_FACE_HUB_TOKEN", ""));
		this.secrets = Stream.concat(access.apiKeys().stream(), others)
			.filter(StringUtils::hasText)
			.map(String::strip)
			.toList();
	}

	@Override
	public SanitizableData apply(SanitizableData data) {
		String value = String.valueOf(data.getValue());
		boolean secret = SECRET_NAME.matcher(data.getKey()).find() || ASSIGNMENT.matcher(value).find()
				|| this.secrets.stream().anyMatch(value::contains);
		return secret ? data.withSanitizedValue() : data;
	}

}
