package dev.formwork.model.hub;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The hub's environment variables, with the meaning that its Python client gives them.
 */
final class HubSettings {

	private static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(30);

	private final Map<String, String> environment;

	HubSettings(Map<String, String> environment) {
		this.environment = Map.copyOf(environment);
	}

	Path cache() {
		return path("HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE").orElse(home().resolve("hub"));
	}

	boolean offline() {
		return flag("HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE");
	}

	/** Whether no token is to be sent, even if there is one. */
	boolean withholdsToken() {
		return flag("HF_HUB_DISABLE_IMPLICIT_TOKEN");
	}

	/** The hub's address, with no slash at its end. */
	URI endpoint() {
		return address("HF_ENDPOINT", value("HF_ENDPOINT").orElse("https://huggingface.co").replaceAll("/+$", ""));
	}

	Optional<String> token() {
		Optional<String> token = value("HF_TOKEN", "HUGGING_FACE_HUB_TOKEN").or(this::savedToken);
		// The HTTP client would quote a malformed header, secret and all, in its error.
		if (token.isPresent() && !token.get().matches("\\p{Graph}+")) {
			throw new HubException("The token in HF_TOKEN or the token file has spaces or unusual characters");
		}
		return token;
	}

	/** How long a connection may stay silent. */
	Duration timeout() {
		return value("HF_HUB_DOWNLOAD_TIMEOUT").filter((seconds) -> seconds.matches("[1-9]\\d{0,5}"))
			.map((seconds) -> Duration.ofSeconds(Long.parseLong(seconds)))
			.orElse(DEFAULT_TIMEOUT);
	}

	/** The proxy that the usual variables name; without one, the JVM's settings apply. */
	Optional<Proxy> proxy(URI target) {
		boolean exempt = Stream.of(value("no_proxy", "NO_PROXY").orElse("").split("[,\\s]+"))
			.anyMatch((host) -> host.equals("*")
					|| ("." + target.getHost()).endsWith("." + host.replaceFirst("^\\.", "")));
		String name = target.getScheme().toUpperCase(Locale.ROOT) + "_PROXY";
		return value(name.toLowerCase(Locale.ROOT), name).filter((_) -> !exempt)
			.map((proxy) -> address(name, proxy.contains("://") ? proxy : "http://" + proxy))
			.map((proxy) -> new Proxy(Proxy.Type.HTTP,
					new InetSocketAddress(proxy.getHost(), (proxy.getPort() >= 0) ? proxy.getPort() : 80)));
	}

	static boolean isWebAddress(URI address) {
		return address.getHost() != null && ("http".equals(address.getScheme()) || "https".equals(address.getScheme()));
	}

	private static URI address(String variable, String value) {
		try {
			URI address = new URI(value);
			if (isWebAddress(address)) {
				return address;
			}
		}
		catch (URISyntaxException _) {
			// Reported below, without the value, which may hold a password.
		}
		throw new HubException(variable + " must be an address that starts with https:// or http://");
	}

	private Optional<String> savedToken() {
		Path file = path("HF_TOKEN_PATH").orElse(home().resolve("token"));
		try {
			return Files.exists(file) ? cleaned(Files.readString(file).replace("\uFEFF", "")) : Optional.empty();
		}
		catch (IOException ex) {
			throw new HubException("The token file " + file + " cannot be read: " + ex, ex);
		}
	}

	private Path home() {
		return path("HF_HOME")
			.orElse(path("XDG_CACHE_HOME").orElse(Path.of(userHome(), ".cache")).resolve("huggingface"));
	}

	private String userHome() {
		return value("HOME").orElse(System.getProperty("user.home"));
	}

	private Optional<Path> path(String... names) {
		return value(names)
			.map((path) -> (path.equals("~") || path.startsWith("~/")) ? userHome() + path.substring(1) : path)
			.map((path) -> Path.of(path).toAbsolutePath());
	}

	private boolean flag(String... names) {
		return value(names).filter((flag) -> Set.of("1", "ON", "YES", "TRUE").contains(flag.toUpperCase(Locale.ROOT)))
			.isPresent();
	}

	private Optional<String> value(String... names) {
		return Stream.of(names)
			.flatMap((name) -> cleaned(this.environment.getOrDefault(name, "")).stream())
			.findFirst();
	}

	private static Optional<String> cleaned(String value) {
		return value.isBlank() ? Optional.empty() : Optional.of(value.strip());
	}

}
