package dev.formwork.security;

import java.util.List;
import java.util.Locale;

import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.StringUtils;

/**
 * Who may use the server. A blank value is no value, since that is what an unset variable
 * turns into.
 * <p>
 * {@link AccessRules} checks these, and Bean Validation must not: Boot prints a value
 * that it rejects.
 *
 * @param apiKeys the bearer keys that open {@code /v1}, which is open if there are none
 * @param adminPassword opens the dashboard and the actuator, which are open if it is
 * empty
 * @param allowedHosts further names under which an open route answers
 * @param allowedOrigins the other sites whose pages may call {@code /v1}
 */
@ConfigurationProperties(AccessProperties.PREFIX)
public record AccessProperties(@DefaultValue List<String> apiKeys, @DefaultValue("") String adminPassword,
		@DefaultValue List<String> allowedHosts, @DefaultValue List<String> allowedOrigins) {

	static final String PREFIX = "formwork.security";

	static final String API_KEYS = PREFIX + ".api-keys";

	static final String ADMIN_PASSWORD = PREFIX + ".admin-password";

	static final String ALLOWED_HOSTS = PREFIX + ".allowed-hosts";

	static final String ALLOWED_ORIGINS = PREFIX + ".allowed-origins";

	public AccessProperties {
		apiKeys = stripped(apiKeys);
		adminPassword = adminPassword.strip();
		allowedHosts = stripped(allowedHosts).stream().map((host) -> host.toLowerCase(Locale.ROOT)).toList();
		allowedOrigins = stripped(allowedOrigins).stream()
			.map((origin) -> StringUtils.trimTrailingCharacter(origin.toLowerCase(Locale.ROOT), '/'))
			.toList();
	}

	private static List<String> stripped(List<String> values) {
		return values.stream().filter(StringUtils::hasText).map(String::strip).toList();
	}

	public boolean hasApiKeys() {
		return !this.apiKeys.isEmpty();
	}

	public boolean hasAdminPassword() {
		return !this.adminPassword.isEmpty();
	}

	@Override
	public String toString() {
		return "AccessProperties[%d API keys, %s admin password, allowedHosts=%s, allowedOrigins=%s]"
			.formatted(this.apiKeys.size(), hasAdminPassword() ? "an" : "no", this.allowedHosts, this.allowedOrigins);
	}

}
