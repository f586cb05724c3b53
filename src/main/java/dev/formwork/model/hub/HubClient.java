package dev.formwork.model.hub;

import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import dev.formwork.support.Texts;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.StringNode;

/**
 * The hub's HTTP interface, for one model. An {@link IOException} is worth a retry, and a
 * {@link HubException} is not. It uses {@link HttpURLConnection} because the JDK's newer
 * client cannot time out a body that stalls.
 */
final class HubClient {

	private static final Logger logger = LoggerFactory.getLogger(Hub.class);

	private static final int LONGEST_QUOTE = 300;

	private static final int MAX_REDIRECTS = 10;

	private static final int MAX_PAGES = 100;

	private static final int MAX_PAGE_BYTES = 16 << 20;

	private static final Pattern NEXT_PAGE = Pattern.compile("<([^>]+)>;\\s*rel=\"next\"");

	private final HubSettings settings;

	private final ModelId model;

	private final URI endpoint;

	private Optional<String> token;

	/** What the hub said of a token that it would not take, which is then not sent. */
	private @Nullable String tokenRefusal;

	HubClient(HubSettings settings, ModelId model) {
		this.settings = settings;
		this.model = model;
		this.endpoint = settings.endpoint();
		this.token = settings.withholdsToken() ? Optional.empty() : settings.token();
	}

	String host() {
		return this.endpoint.getHost();
	}

	/** The commit that the model's revision now points to. */
	String commit() throws IOException {
		String commit = json(get(api("revision/" + this.model.revision().replace("/", "%2F")), 0)).path("sha")
			.asString("");
		if (!ModelId.isCommit(commit)) {
			throw notAHub();
		}
		return commit;
	}

	Map<String, RemoteFile> files(String commit) throws IOException {
		Map<String, RemoteFile> files = new HashMap<>();
		URI page = api("tree/" + commit + "?recursive=true");
		for (int pages = 0; pages < MAX_PAGES; pages++) {
			HttpURLConnection reply = get(page, 0);
			for (JsonNode entry : json(reply)) {
				String name = entry.path("path").asString("");
				JsonNode content = entry.hasNonNull("lfs") ? entry.path("lfs") : entry;
				files.put(name,
						new RemoteFile(name, content.path("size").asLong(-1), content.path("oid").asString("")));
			}
			Matcher next = NEXT_PAGE.matcher(Objects.toString(reply.getHeaderField("Link"), ""));
			if (!next.find()) {
				return files;
			}
			page = resolve(page, next.group(1));
		}
		throw notAHub();
	}

	/** Asks for a file from an offset on. A server may send all of it regardless. */
	FileBody open(String commit, RemoteFile file, long offset) throws IOException {
		HttpURLConnection reply = get(
				URI.create(
						"%s/%s/resolve/%s/%s".formatted(this.endpoint, this.model.repository(), commit, file.name())),
				offset);
		return new FileBody(reply.getInputStream(),
				(reply.getResponseCode() == HttpURLConnection.HTTP_PARTIAL) ? offset : 0);
	}

	private URI api(String path) {
		return URI.create("%s/api/models/%s/%s".formatted(this.endpoint, this.model.repository(), path));
	}

	/**
	 * Redirects are followed here, so that the token goes to the hub and nowhere else.
	 */
	private HttpURLConnection get(URI first, long offset) throws IOException {
		URI address = first;
		for (int redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
			HttpURLConnection reply = connect(address, offset);
			int status = reply.getResponseCode();
			if (status / 100 == 2) {
				return reply;
			}
			String location = reply.getHeaderField("Location");
			String code = Objects.toString(reply.getHeaderField("X-Error-Code"), "");
			String quote = quote(reply.getHeaderField("X-Error-Message"));
			Optional<IOException> limit = (status == 429) ? RateLimitedException.from(reply) : Optional.empty();
			reply.disconnect();
			if (status / 100 == 3 && location != null) {
				address = resolve(address, location);
			}
			else if (status == HttpURLConnection.HTTP_UNAUTHORIZED && this.token.isPresent() && isHub(address)) {
				// An expired token is refused even for a public model.
				logger.warn("{} refused the token in HF_TOKEN or the token file, so it is left out.{}", host(), quote);
				this.token = Optional.empty();
				this.tokenRefusal = quote;
			}
			else if (status / 100 == 4 && status != 408 && status != 429) {
				throw refusal(status, code, quote);
			}
			else {
				throw limit.orElse(new IOException(address.getHost() + " answered HTTP " + status));
			}
		}
		throw new IOException("too many redirects");
	}

	private HttpURLConnection connect(URI address, long offset) throws IOException {
		Optional<Proxy> proxy = this.settings.proxy(address);
		HttpURLConnection connection = (HttpURLConnection) (proxy.isPresent()
				? address.toURL().openConnection(proxy.get()) : address.toURL().openConnection());
		connection.setInstanceFollowRedirects(false);
		connection.setConnectTimeout((int) this.settings.timeout().toMillis());
		connection.setReadTimeout((int) this.settings.timeout().toMillis());
		connection.setRequestProperty("User-Agent", "formwork");
		connection.setRequestProperty("Accept", "*/*");
		connection.setRequestProperty("Accept-Encoding", "identity");
		if (offset > 0) {
			connection.setRequestProperty("Range", "bytes=" + offset + "-");
		}
		if (isHub(address)) {
			this.token.ifPresent((token) -> connection.setRequestProperty("Authorization", "Bearer " + token));
		}
		return connection;
	}

	private boolean isHub(URI address) {
		return address.getScheme().equals(this.endpoint.getScheme()) && address.getHost().equalsIgnoreCase(host())
				&& address.getPort() == this.endpoint.getPort();
	}

	/** The hub's own explanation as a further sentence, or nothing. */
	private String quote(@Nullable String message) {
		if (message == null) {
			return "";
		}
		String text = this.token.map((secret) -> message.replace(secret, "…")).orElse(message);
		return " The hub says: " + StringNode.valueOf(Texts.keepStart(text, LONGEST_QUOTE)) + ".";
	}

	private URI resolve(URI base, String reference) {
		try {
			URI address = base.resolve(new URI(reference));
			if (HubSettings.isWebAddress(address)) {
				return address;
			}
		}
		catch (URISyntaxException _) {
			// Reported below, without the address, which may hold a signature.
		}
		throw notAHub();
	}

	private JsonNode json(HttpURLConnection reply) throws IOException {
		try (InputStream in = reply.getInputStream()) {
			byte[] body = in.readNBytes(MAX_PAGE_BYTES);
			if (body.length < Math.min(MAX_PAGE_BYTES, reply.getContentLengthLong())) {
				throw new IOException("the connection was cut");
			}
			return JsonMapper.shared().readTree(body);
		}
		catch (JacksonException _) {
			throw notAHub();
		}
	}

	private HubException notAHub() {
		return new HubException(host() + " does not answer like a Hugging Face hub. Check HF_ENDPOINT and any proxy.");
	}

	/**
	 * Without a valid token, the hub answers alike for a private model and a missing one,
	 * so the advice covers both.
	 */
	private HubException refusal(int status, String code, String quote) {
		if (this.tokenRefusal != null && !code.equals("RevisionNotFound")) {
			return HubException
				.lasting(("%s refused the token in HF_TOKEN or the token file, and %s without it (HTTP %d)."
						+ " If the model is private or gated, set a new token.%s")
					.formatted(host(), this.model, status, this.tokenRefusal));
		}
		String access = this.token.isPresent() ? "check that the token in HF_TOKEN or the token file may read it"
				: (this.settings.withholdsToken() ? "unset HF_HUB_DISABLE_IMPLICIT_TOKEN and " : "")
						+ "set HF_TOKEN to a token that may read it";
		String advice = switch (code) {
			case "GatedRepo" -> "The model is gated: accept its terms on its page, and " + access + ".";
			case "RevisionNotFound" -> "It has no revision '" + this.model.revision() + "'.";
			default -> "Check the id's spelling. If the model is private or gated, " + access + ".";
		};
		return HubException
			.lasting("%s refused %s (HTTP %d). %s%s".formatted(host(), this.model, status, advice, quote));
	}

	/** A file's bytes from {@code offset} on. */
	record FileBody(InputStream stream, long offset) {
	}

}
