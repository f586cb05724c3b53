package dev.formwork.security;

import java.net.InetAddress;
import java.util.List;
import java.util.regex.Pattern;

import dev.formwork.settings.BadSettingException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.actuate.autoconfigure.web.server.ManagementPortType;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;
import org.springframework.stereotype.Component;

/**
 * Stops a start whose settings would leave the server open to the network, or would not
 * do what they seem to. It runs before any bean is made, so no port has been opened.
 */
@Component
class AccessRules implements BeanFactoryPostProcessor {

	private static final Logger logger = LoggerFactory.getLogger(AccessRules.class);

	/**
	 * Boot binds an unresolved placeholder as literal text, which would then be the
	 * secret.
	 */
	private static final Pattern PLACEHOLDER = Pattern.compile("\\$\\{[\\w.-]+}");

	private static final Pattern KEY = Pattern.compile("\\p{Graph}+");

	private static final Pattern HOST = Pattern.compile("(\\*\\.)?[\\w-][\\w.-]*");

	private static final Pattern ORIGIN = Pattern.compile("[a-z][a-z0-9+.-]*://([\\w.-]+|\\[[0-9a-f:.]+])(:\\d+)?");

	@Override
	public void postProcessBeanFactory(ConfigurableListableBeanFactory beans) {
		Environment environment = beans.getBean(Environment.class);
		Binder binder = Binder.get(environment);
		AccessProperties access = binder.bindOrCreate(AccessProperties.PREFIX, AccessProperties.class);
		checkSecrets(access);
		checkSites(access);
		if (!access.hasApiKeys() || !access.hasAdminPassword()) {
			requireLoopback(binder, "server.address", access);
			// A management port does not inherit server.address.
			if (ManagementPortType.get(environment) == ManagementPortType.DIFFERENT) {
				requireLoopback(binder, "management.server.address", access);
			}
		}
		logger.info("The API {}. The dashboard and the actuator {}.",
				access.hasApiKeys() ? "needs a key" : "is open to this machine",
				access.hasAdminPassword() ? "need the admin's password" : "are open to this machine");
	}

	private static void checkSecrets(AccessProperties access) {
		refusePlaceholders(AccessProperties.API_KEYS, access.apiKeys());
		refusePlaceholders(AccessProperties.ADMIN_PASSWORD, List.of(access.adminPassword()));
		if (!access.apiKeys().stream().allMatch(KEY.asMatchPredicate())) {
			throw new BadSettingException(
					"A key in " + AccessProperties.API_KEYS + " has a space, a line break or a character beyond ASCII.",
					"Put commas between keys. 'openssl rand -hex 24' makes a good one.");
		}
		if (access.apiKeys().contains(access.adminPassword())) {
			logger.warn("{} is also an API key, so the clients that have it can read every prompt",
					AccessProperties.ADMIN_PASSWORD);
		}
	}

	private static void refusePlaceholders(String property, List<String> secrets) {
		if (secrets.stream().anyMatch(PLACEHOLDER.asMatchPredicate())) {
			throw new BadSettingException(property + " is a ${placeholder} for something that is not set.",
					"Set the variable that it names.");
		}
	}

	private static void checkSites(AccessProperties access) {
		for (String host : access.allowedHosts()) {
			if (!HOST.matcher(host).matches()) {
				throw new BadSettingException(
						AccessProperties.ALLOWED_HOSTS + " has '" + host + "', which is not a host's name.",
						"Write names such as llm.example.com or *.example.com, with no scheme or port.");
			}
		}
		for (String origin : access.allowedOrigins()) {
			if (origin.equals("*") && !access.hasApiKeys()) {
				throw new BadSettingException(
						AccessProperties.ALLOWED_ORIGINS + " has '*', which would let every site use this server.",
						"Name the origins, or set " + AccessProperties.API_KEYS + ".");
			}
			if (!origin.equals("*") && !ORIGIN.matcher(origin).matches()) {
				throw new BadSettingException(
						AccessProperties.ALLOWED_ORIGINS + " has '" + origin + "', which is not an origin.",
						"Write origins such as https://app.example.com or http://localhost:5173, with no path.");
			}
		}
	}

	private static void requireLoopback(Binder binder, String property, AccessProperties access) {
		InetAddress address = binder.bind(property, InetAddress.class).orElse(null);
		if (address != null && address.isLoopbackAddress()) {
			return;
		}
		String where = (address != null) ? address.getHostAddress() : "not set, which means every address";
		String missing = access.hasApiKeys() ? AccessProperties.ADMIN_PASSWORD + " is"
				: access.hasAdminPassword() ? AccessProperties.API_KEYS + " is" : "both are";
		throw new BadSettingException(
				"%s is %s. Beyond loopback, Formwork listens only with both %s and %s, and %s missing or blank."
					.formatted(property, where, AccessProperties.API_KEYS, AccessProperties.ADMIN_PASSWORD, missing),
				"Set both (as variables: FORMWORK_SECURITY_API_KEYS and FORMWORK_SECURITY_ADMIN_PASSWORD), or set %s=127.0.0.1."
					.formatted(property));
	}

}
