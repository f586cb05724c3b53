package dev.formwork.store;

import java.time.Duration;

import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * Those of Spring's settings for Redis that apply here.
 *
 * @param url empty to store in memory
 * @param password empty if the URL has it, or none is needed
 * @param timeout for a connection, and for each command
 */
@ConfigurationProperties("spring.data.redis")
record RedisProperties(@DefaultValue("") String url, @DefaultValue("") String password,
		@DefaultValue("2s") Duration timeout) {

	RedisProperties {
		url = url.strip();
		password = password.strip();
	}

	@Override
	public String toString() {
		return "RedisProperties[timeout=" + this.timeout + "]";
	}

}
