package dev.formwork.model.hub;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

import com.sun.net.httpserver.HttpHandler;
import dev.formwork.model.hub.MockHub.Request;
import dev.formwork.testing.LogLevels;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.boot.logging.LogLevel;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.catchThrowable;

class HubTest {

	private static final String WEIGHTS = "model.safetensors";

	private final Map<String, String> environment = new HashMap<>();

	private final byte[] weights = new byte[100_000];

	@TempDir
	Path home;

	private MockHub server;

	private Path repository;

	@BeforeEach
	void start() throws IOException {
		this.server = new MockHub();
		new Random(4).nextBytes(this.weights);
		publish("config.json", "tokenizer.json", "tokenizer_config.json", "chat_template.jinja", "pytorch_model.bin",
				"consolidated.safetensors", "onnx/config.json", "README.md");
		this.server.files.put(WEIGHTS, this.weights);
		this.environment.putAll(Map.of("HF_HOME", this.home.toString(), "HF_ENDPOINT", this.server.address() + "/"));
		this.repository = this.home.resolve("hub/models--acme--tiny");
	}

	@AfterEach
	void stop() {
		this.server.close();
	}

	@Test
	void downloadsTheNeededFilesIntoTheStandardLayout() throws IOException {
		List<Long> progress = new ArrayList<>();
		Path snapshot = hub().snapshot("acme/tiny", (_, done, _) -> progress.add(done));
		assertThat(snapshot).isEqualTo(this.repository.resolve("snapshots/" + MockHub.COMMIT));
		assertThat(snapshot.toFile().list()).containsExactlyInAnyOrder("config.json", "tokenizer.json",
				"tokenizer_config.json", "chat_template.jinja", WEIGHTS);
		assertThat(Files.readSymbolicLink(snapshot.resolve(WEIGHTS))).hasToString("../../blobs/" + weightsHash());
		assertThat(snapshot.resolve(WEIGHTS)).hasBinaryContent(this.weights);
		assertThat(this.repository.resolve("refs/main")).content().isEqualTo(MockHub.COMMIT);
		assertThat(progress).startsWith(0L).endsWith(100_000L);
	}

	@ParameterizedTest
	@ValueSource(strings = { "acme/tiny", "acme/tiny@refs/pr/1", "acme/tiny@c0ffeec0ffeec0ffeec0ffeec0ffeec0ffee0123" })
	void aCachedModelNeedsNoNetwork(String id) {
		Path snapshot = download(id);
		this.server.requests.clear();
		assertThat(download(id)).isEqualTo(snapshot);
		this.environment.put("HF_HUB_OFFLINE", "1");
		assertThat(download(id)).isEqualTo(snapshot);
		assertThat(this.server.requests).isEmpty();
	}

	@Test
	void aMissingChatTemplateIsFetchedForTheCachedCommit() throws IOException {
		Path template = download("acme/tiny").resolve("chat_template.jinja");
		Files.delete(template);
		this.environment.put("HF_HUB_OFFLINE", "1");
		assertFails("HF_HUB_OFFLINE", "lacks a chat template");
		this.environment.remove("HF_HUB_OFFLINE");
		this.server.requests.clear();
		this.server.api = (exchange) -> {
			assertThat(exchange.getRequestURI().getPath()).contains(MockHub.COMMIT);
			this.server.answer(exchange);
		};
		download("acme/tiny");
		assertThat(template).exists();
		assertThat(this.server.requests).noneMatch(MockHub.Request::toStorage);
	}

	@Test
	void aTemplateInTheTokenizersSettingsNeedsNoNetwork() {
		this.server.files.remove("chat_template.jinja");
		this.server.files.put("tokenizer_config.json", "{\"chat_template\": \"\"}".getBytes(StandardCharsets.UTF_8));
		download("acme/tiny");
		this.server.requests.clear();
		download("acme/tiny");
		assertThat(this.server.requests).isEmpty();
	}

	@Test
	void anExpiredTokenDoesNotStandInTheWayOfAPublicModel() {
		this.environment.put("HF_TOKEN", "hf_expired");
		this.server.api = (exchange) -> {
			if (exchange.getRequestHeaders().containsKey("Authorization")) {
				exchange.getResponseHeaders().add("X-Error-Message", "The token hf_expired has expired");
				MockHub.send(exchange, 401, new byte[0]);
			}
			else {
				this.server.answer(exchange);
			}
		};
		assertThat(download("acme/tiny").resolve(WEIGHTS)).exists();
		assertThat(this.server.requests).filteredOn((request) -> request.authorization() != null).hasSize(1);
		assertThat(catchThrowable(() -> download("acme/private"))).hasMessageContaining("refused the token")
			.hasMessageContaining("has expired")
			.message()
			.doesNotContain("spelling", "hf_expired");
	}

	@Test
	void noTokenIsSentWhereImplicitOnesAreDisabled() {
		this.environment.putAll(Map.of("HF_TOKEN", "hf_secret", "HF_HUB_DISABLE_IMPLICIT_TOKEN", "1"));
		download("acme/tiny");
		assertThat(this.server.requests).isNotEmpty().allMatch((request) -> request.authorization() == null);
		assertThat(catchThrowable(() -> download("acme/private")))
			.hasMessageContaining("HF_HUB_DISABLE_IMPLICIT_TOKEN");
	}

	@ParameterizedTest
	@ValueSource(strings = { "RateLimit: \"api\";r=0;t=1", "Retry-After: 1" })
	void aRateLimitIsWaitedOut(String header) {
		long renewal = System.nanoTime() + Duration.ofSeconds(1).toNanos();
		this.server.api = (exchange) -> {
			if (System.nanoTime() - renewal < 0) {
				exchange.getResponseHeaders().add(header.split(": ", 2)[0], header.split(": ", 2)[1]);
				MockHub.send(exchange, 429, new byte[0]);
			}
			else {
				this.server.answer(exchange);
			}
		};
		assertThat(download("acme/tiny").resolve(WEIGHTS)).exists();
	}

	@ParameterizedTest
	@ValueSource(strings = { "86400", "Fri, 01 Jan 2100 00:00:00 GMT" })
	void aRateLimitOfHoursEndsTheStartAndSaysSo(String retryAfter) {
		this.server.api = (exchange) -> {
			exchange.getResponseHeaders().add("Retry-After", retryAfter);
			MockHub.send(exchange, 429, new byte[0]);
		};
		assertFails("limits the rate", "HF_TOKEN");
	}

	@Test
	void aMissingShardIsNoticedAndFetchedAlone() throws IOException {
		this.server.files.remove(WEIGHTS);
		publish("model-00001-of-00002.safetensors", "model-00002-of-00002.safetensors");
		Path shard = download("acme/tiny").resolve("model-00002-of-00002.safetensors");
		Files.delete(shard.toRealPath());
		this.server.requests.clear();
		this.environment.put("HF_HUB_OFFLINE", "true");
		assertFails("HF_HUB_OFFLINE", "some shards");
		assertThat(this.server.requests).isEmpty();
		this.environment.put("HF_HUB_OFFLINE", "0");
		download("acme/tiny");
		assertThat(shard).exists();
		assertThat(rangesAsked()).hasSize(1);
	}

	@Test
	void theTokenGoesToTheHubAlone() throws IOException {
		Files.writeString(this.home.resolve("token"), "\uFEFFsaved\r\n");
		download("acme/tiny");
		assertThat(this.server.requests).anyMatch(Request::toStorage)
			.allSatisfy((request) -> assertThat(request.authorization())
				.isEqualTo(request.toStorage() ? null : "Bearer saved"));
		this.environment.put("HF_TOKEN", "given");
		download("acme/tiny@refs/pr/1");
		assertThat(this.server.requests.getLast().authorization()).isEqualTo("Bearer given");
	}

	@Test
	void aMalformedTokenIsNotQuoted() {
		this.environment.put("HF_TOKEN", "secret\nvalue");
		assertThatExceptionOfType(HubException.class).isThrownBy(() -> download("acme/tiny"))
			.withMessageContaining("HF_TOKEN")
			.withMessageNotContaining("secret");
	}

	@Test
	void aTransferThatKeepsBeingCutResumesEachTime() {
		this.server.weights = (exchange) -> this.server.sendFile(exchange, 15_000);
		assertThat(download("acme/tiny").resolve(WEIGHTS)).hasBinaryContent(this.weights);
		assertThat(rangesAsked()).hasSize(7).startsWith(null, "bytes=15000-").endsWith("bytes=90000-");
	}

	@Test
	void theNextStartResumesAFailedDownload() {
		HttpHandler working = this.server.weights;
		AtomicInteger calls = new AtomicInteger();
		this.server.weights = (exchange) -> this.server.sendFile(exchange, (calls.getAndIncrement() == 0) ? 40_000 : 0);
		assertFails("cannot be downloaded", "resumes");
		assertNoWeightsCached();
		this.server.weights = working;
		assertThat(download("acme/tiny").resolve(WEIGHTS)).hasBinaryContent(this.weights);
		assertThat(rangesAsked()).endsWith("bytes=40000-");
	}

	@Test
	void aStalledOrBusyServerIsAskedAgain() {
		this.environment.put("HF_HUB_DOWNLOAD_TIMEOUT", "1");
		AtomicInteger calls = new AtomicInteger();
		this.server.weights = (exchange) -> {
			switch (calls.getAndIncrement()) {
				case 0 -> exchange.sendResponseHeaders(200, this.weights.length);
				case 1 -> MockHub.send(exchange, 503, new byte[0]);
				default -> this.server.sendFile(exchange, Integer.MAX_VALUE);
			}
		};
		assertThat(download("acme/tiny").resolve(WEIGHTS)).hasBinaryContent(this.weights);
	}

	@ParameterizedTest
	@CsvSource({ "500, true", "500, false", "100000, true", "200000, true" })
	void aDamagedRemnantIsReplaced(int size, boolean serverKnowsRanges) throws IOException {
		Files.write(partialBlob(), new byte[size]);
		if (!serverKnowsRanges) {
			this.server.weights = (exchange) -> MockHub.send(exchange, 200, this.weights);
		}
		assertThat(download("acme/tiny").resolve(WEIGHTS)).hasBinaryContent(this.weights);
	}

	@Test
	void aCorruptFileLeavesNothingBehind() throws IOException {
		this.server.weights = (exchange) -> MockHub.send(exchange, 200, new byte[this.weights.length]);
		assertFails(WEIGHTS, "wrong hash");
		assertNoWeightsCached();
		assertThat(partialBlob()).doesNotExist();
	}

	@Test
	void aModelTooLargeForTheDiskIsRefusedAtOnce() {
		this.server.listed.put(WEIGHTS, Map.of("oid", weightsHash(), "size", 1L << 60));
		assertFails("is free", "HF_HOME");
		assertThat(rangesAsked()).isEmpty();
	}

	@Test
	@EnabledOnOs(OS.LINUX)
	void aDiskThatFillsUpLeavesNoBadEntryAndTheNextStartResumes() throws IOException {
		try (SmallDisk disk = moveToSmallDisk()) {
			this.server.weights = (exchange) -> {
				if (rangesAsked().size() == 2) {
					disk.useUpSpace();
				}
				this.server.sendFile(exchange, (rangesAsked().size() == 1) ? 20_000 : Integer.MAX_VALUE);
			};
			assertFails(WEIGHTS, "cannot be saved in " + this.repository, "No space left", "resumes");
			assertNoWeightsCached();
			assertFails("is free", "Make room");
			long kept = Files.size(partialBlob());
			disk.makeRoom();
			assertThat(download("acme/tiny").resolve(WEIGHTS)).hasBinaryContent(this.weights);
			assertThat(rangesAsked()).containsExactly(null, "bytes=20000-", "bytes=" + kept + "-");
		}
	}

	/**
	 * With one more entry to spare each time, every step that makes one is the first to
	 * fail.
	 */
	@Test
	@EnabledOnOs(OS.LINUX)
	void aDiskThatIsFullAtAnyStepSpoilsNothing() throws IOException {
		for (int spare = 0;; spare++) {
			try (SmallDisk disk = moveToSmallDisk()) {
				this.server.requests.clear();
				disk.useUpEntriesBut(spare);
				Throwable failure = catchThrowable(() -> download("acme/tiny"));
				disk.makeRoom();
				assertThat(download("acme/tiny").toFile().listFiles()).hasSize(5)
					.allSatisfy((file) -> assertThat(file).hasBinaryContent(this.server.files.get(file.getName())));
				assertThat(this.repository.resolve("blobs")).isDirectoryNotContaining("glob:**.incomplete");
				assertThat(rangesAsked()).hasSize(1);
				if (failure == null) {
					assertThat(spare).isPositive();
					return;
				}
				assertThat(failure).isInstanceOf(HubException.class).hasMessageContaining("Make room");
			}
		}
	}

	@Test
	@EnabledOnOs(OS.LINUX)
	void waitsForTheLockThatPythonsClientTakes() throws Exception {
		Path lock = Files.createDirectories(this.home.resolve("hub/.locks/models--acme--tiny"))
			.resolve(weightsHash() + ".lock");
		Process holder = new ProcessBuilder("flock", lock.toString(), "-c", "echo; cat").start();
		assertThat(holder.getInputStream().read()).isEqualTo('\n');
		CompletableFuture<Path> first = CompletableFuture.supplyAsync(() -> download("acme/tiny"),
				Thread::startVirtualThread);
		CompletableFuture<Path> second = CompletableFuture.supplyAsync(() -> download("acme/tiny"),
				Thread::startVirtualThread);
		try (var _ = holder.getOutputStream()) {
			assertThatExceptionOfType(TimeoutException.class).isThrownBy(() -> first.get(1, TimeUnit.SECONDS));
			assertThat(rangesAsked()).isEmpty();
		}
		assertThat(first.get(30, TimeUnit.SECONDS)).isEqualTo(second.get(30, TimeUnit.SECONDS));
		assertThat(rangesAsked()).hasSize(1);
	}

	@Test
	void aCheckOfTheSettingsCanSpareTheWeights() {
		assertThatIllegalStateException()
			.isThrownBy(() -> hub().snapshot("acme/tiny", DownloadListener.logging(), (folder) -> {
				assertThat(folder.resolve("config.json")).exists();
				throw new IllegalStateException("unsupported");
			}));
		assertThat(rangesAsked()).isEmpty();
	}

	@ParameterizedTest
	@CsvSource({ "401, RepoNotFound, spelling", "403, GatedRepo, accept its terms",
			"404, RevisionNotFound, no revision", "200, '', does not answer like", "500, '', HTTP 500" })
	void aRefusalIsExplained(int status, String code, String explanation) {
		this.server.api = (exchange) -> {
			exchange.getResponseHeaders().add("X-Error-Code", code);
			MockHub.send(exchange, status, "<html>".getBytes(StandardCharsets.UTF_8));
		};
		assertFails(explanation);
	}

	@Test
	void aRepositoryThatCannotServeIsRefused() {
		this.server.listed.put(WEIGHTS, Map.of("oid", "../../../escaped", "size", 100_000));
		assertFails("no hash");
		this.server.files.remove(WEIGHTS);
		assertFails("lacks weights in the safetensors format");
	}

	@ParameterizedTest
	@ValueSource(strings = { "", "../tiny", "acme/tiny@../x", "a/b/c", "acme/ti ny", "acme/tiny?x", "/tiny", "a--b" })
	void aMalformedIdIsRefused(String id) {
		assertThat(Hub.isModelId(id)).isFalse();
		assertThatExceptionOfType(HubException.class).isThrownBy(() -> download(id)).withMessageContaining("model id");
	}

	@Test
	void settingsFollowThePythonClient() {
		assertThat(new HubSettings(Map.of("HOME", "/u")).cache()).hasToString("/u/.cache/huggingface/hub");
		assertThat(new HubSettings(Map.of("XDG_CACHE_HOME", "/x", "HF_HOME", "")).cache())
			.hasToString("/x/huggingface/hub");
		assertThat(new HubSettings(Map.of("HOME", "/u", "HF_HOME", "/h", "HF_HUB_CACHE", "~/c")).cache())
			.hasToString("/u/c");
		this.environment.put("HF_ENDPOINT", "localhost");
		assertFails("HF_ENDPOINT");
	}

	@Test
	void aProxyIsUsedUnlessTheHostIsExempt() throws IOException {
		try (MockHub proxy = new MockHub()) {
			this.environment.put("HTTP_PROXY", proxy.address());
			assertFails("lacks weights");
			assertThat(this.server.requests).isEmpty();
			this.environment.put("no_proxy", "internal, localhost");
			assertThat(download("acme/tiny").resolve(WEIGHTS)).exists();
		}
	}

	@Test
	@ExtendWith(OutputCaptureExtension.class)
	void progressIsLoggedEveryFewSeconds(CapturedOutput output) {
		AtomicLong seconds = new AtomicLong();
		DownloadListener log = new ProgressLog(() -> TimeUnit.SECONDS.toNanos(seconds.getAndIncrement()));
		try (var _ = LogLevels.set(Hub.class.getName(), LogLevel.INFO)) {
			for (long done = 100_000_000; done <= 500_000_000; done += 100_000_000) {
				log.progress("file", done, 2_000_000_000);
			}
		}
		assertThat(output.getAll().lines().map((line) -> line.substring(line.indexOf("Downloading")))).containsExactly(
				"Downloading file (2.0 GB), resuming after 100.0 MB", "Downloading file: 20% at 100.0 MB/s");
	}

	private void publish(String... names) {
		for (String name : names) {
			this.server.files.put(name, name.getBytes(StandardCharsets.UTF_8));
		}
	}

	private SmallDisk moveToSmallDisk() throws IOException {
		SmallDisk disk = new SmallDisk(this.home);
		this.environment.put("HF_HOME", disk.root().toString());
		this.repository = disk.root().resolve("hub/models--acme--tiny");
		return disk;
	}

	private Hub hub() {
		return new Hub(this.environment, Duration.ZERO);
	}

	private Path download(String id) {
		return hub().snapshot(id, (_, _, _) -> {
		});
	}

	private void assertFails(String... words) {
		assertThatExceptionOfType(HubException.class).isThrownBy(() -> download("acme/tiny"))
			.withMessageContainingAll(words);
	}

	private void assertNoWeightsCached() {
		assertThat(this.repository.resolve("blobs/" + weightsHash())).doesNotExist();
		assertThat(this.repository.resolve("snapshots/" + MockHub.COMMIT).toFile().list()).doesNotContain(WEIGHTS);
		assertThat(this.repository.resolve("refs/main")).doesNotExist();
	}

	private Path partialBlob() throws IOException {
		return Files.createDirectories(this.repository.resolve("blobs")).resolve(weightsHash() + ".incomplete");
	}

	private String weightsHash() {
		return this.server.hash(WEIGHTS);
	}

	private List<String> rangesAsked() {
		return this.server.requests.stream().filter(Request::toStorage).map(Request::range).toList();
	}

}
