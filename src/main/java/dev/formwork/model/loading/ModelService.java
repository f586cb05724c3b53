package dev.formwork.model.loading;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongConsumer;

import dev.formwork.model.ChatFormat;
import dev.formwork.model.DownloadProgress;
import dev.formwork.model.LoadedModel;
import dev.formwork.model.ModelException;
import dev.formwork.model.ModelSource;
import dev.formwork.model.SamplingDefaults;
import dev.formwork.model.TemplateChatFormat;
import dev.formwork.model.architecture.NetworkLoader;
import dev.formwork.model.architecture.Transformer;
import dev.formwork.model.hub.DownloadListener;
import dev.formwork.model.hub.Hub;
import dev.formwork.model.hub.HubException;
import dev.formwork.support.NativeHeap;
import dev.formwork.text.ModelTokenizer;
import dev.formwork.text.TokenizerFiles;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import org.springframework.stereotype.Service;

/** Loads the configured models, from the hub or from folders. */
@Service
class ModelService implements ModelSource, MeterBinder {

	/**
	 * Trained for tools, and quick on two cores since a token uses a third of its
	 * weights.
	 */
	static final String CPU_DEFAULT = "ibm-granite/granite-3.1-1b-a400m-instruct";

	/** Clients of an unconfigured server may have this id in their code. */
	static final String FORMER_CPU_DEFAULT = "HuggingFaceTB/SmolLM2-360M-Instruct";

	/**
	 * Openly licensed, ungated, trained for tools, and it answers without thinking first.
	 */
	static final String GPU_DEFAULT = "mlx-community/Qwen3-4B-Instruct-2507-4bit";

	private static final Logger LOG = LoggerFactory.getLogger(ModelService.class);

	private final Backends backends;

	private final List<String> ids;

	private final List<String> formerDefaults;

	private final int quantizeBits;

	private final Map<String, DownloadProgress> downloads = new ConcurrentHashMap<>();

	ModelService(ModelProperties properties) {
		this.backends = new Backends(properties);
		this.ids = properties.models().isEmpty() ? List.of(this.backends.hasGpu() ? GPU_DEFAULT : CPU_DEFAULT)
				: properties.models();
		this.formerDefaults = (properties.models().isEmpty() && !this.backends.hasGpu()) ? List.of(FORMER_CPU_DEFAULT)
				: List.of();
		this.quantizeBits = properties.quantize();
	}

	@Override
	public List<String> ids() {
		return this.ids;
	}

	@Override
	public List<String> formerDefaults() {
		return this.formerDefaults;
	}

	@Override
	public void bindTo(MeterRegistry registry) {
		this.backends.bindTo(registry);
	}

	@Override
	public LoadedModel load(String id) {
		return load(id, (_) -> {
		});
	}

	@Override
	public OptionalLong gpuBytes() {
		return this.backends.gpuBytes();
	}

	@Override
	public LoadedModel load(String id, LongConsumer reserve) {
		try {
			return load(id, folder(id), reserve);
		}
		catch (RuntimeException ex) {
			throw failure(id, ex);
		}
	}

	@Override
	public void check(String id) {
		try {
			folderAtHand(id).ifPresent(NetworkLoader::requireSupported);
		}
		catch (RuntimeException ex) {
			throw failure(id, ex);
		}
	}

	@Override
	public Optional<Integer> declaredContextLength(String id) {
		try {
			return folderAtHand(id).map(NetworkLoader::declaredContextLength).filter((length) -> length > 0);
		}
		catch (ModelException | HubException | IllegalArgumentException reportedWhenItLoads) {
			return Optional.empty();
		}
	}

	private static Optional<Path> folderAtHand(String id) {
		return localFolder(id).or(() -> Hub.fromEnvironment(System.getenv()).cachedConfig(id));
	}

	/** The readers of a model's files throw these two for what they cannot take. */
	private static ModelException failure(String id, RuntimeException cause) {
		boolean lasting = cause instanceof ModelException || cause instanceof IllegalArgumentException
				|| (cause instanceof HubException hub && hub.isLasting());
		return new ModelException("Cannot load " + id + ": " + cause.getMessage(), cause, lasting);
	}

	private LoadedModel load(String id, Path folder, LongConsumer reserve) {
		long start = System.nanoTime();
		// The quick checks come first, so that a mistake does not cost a long load.
		NetworkLoader.requireSupported(folder);
		ModelTokenizer tokenizer = TokenizerFiles.load(folder);
		try {
			ChatFormat chatFormat = TemplateChatFormat.load(folder, tokenizer);
			SamplingDefaults sampling = SamplingDefaults.load(folder);
			Transformer network = warmNetwork(folder, reserve);
			LOG.info("Loaded {} on the {} backend in {} ms", id, this.backends.name(),
					Duration.ofNanos(System.nanoTime() - start).toMillis());
			return new LoadedModel(id, this.backends.name(), network, tokenizer, chatFormat, sampling);
		}
		catch (RuntimeException | Error ex) {
			tokenizer.close();
			throw ex;
		}
		finally {
			NativeHeap.trim();
		}
	}

	private Transformer warmNetwork(Path folder, LongConsumer reserve) {
		Transformer network = NetworkLoader.load(folder, this.backends::open, this.quantizeBits, reserve);
		try {
			network.warmUp();
			return network;
		}
		catch (RuntimeException | Error ex) {
			network.close();
			throw ex;
		}
	}

	@Override
	public void unload(LoadedModel model) {
		model.network().close();
		if (model.tokenizer() instanceof ModelTokenizer tokenizer) {
			tokenizer.close();
		}
		NativeHeap.trim();
	}

	@Override
	public Optional<DownloadProgress> download(String id) {
		return Optional.ofNullable(this.downloads.get(id));
	}

	private Path folder(String id) {
		return localFolder(id).orElseGet(() -> snapshot(id));
	}

	/** Empty if the id is one of the hub's. */
	private static Optional<Path> localFolder(String id) {
		// A shell leaves the tilde in "--formwork.models=~/model" as it is.
		Path path = id.startsWith("~/") ? Path.of(System.getProperty("user.home"), id.substring(2)) : Path.of(id);
		if (Files.isDirectory(path)) {
			return Optional.of(path);
		}
		if (Files.exists(path)) {
			throw new ModelException("It is a file, and formwork.models takes the folder that holds config.json,"
					+ " tokenizer.json and the safetensors weights");
		}
		if (!Hub.isModelId(id)) {
			throw new ModelException("It is neither a folder nor a hub id such as " + CPU_DEFAULT);
		}
		return Optional.empty();
	}

	private Path snapshot(String id) {
		DownloadListener log = DownloadListener.logging();
		try {
			return Hub.fromEnvironment(System.getenv()).snapshot(id, (file, done, all) -> {
				log.progress(file, done, all);
				this.downloads.put(id, new DownloadProgress(file, done, all));
			}, NetworkLoader::requireSupported);
		}
		finally {
			this.downloads.remove(id);
		}
	}

}
