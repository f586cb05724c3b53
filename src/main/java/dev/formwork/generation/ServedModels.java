package dev.formwork.generation;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

import dev.formwork.generation.GenerationException.Kind;
import dev.formwork.generation.scheduler.SchedulerProperties;
import dev.formwork.model.LanguageModel;
import dev.formwork.model.LoadedModel;
import dev.formwork.model.ModelException;
import dev.formwork.model.ModelSource;
import dev.formwork.settings.BadSettingException;
import dev.formwork.support.Internal;
import dev.formwork.support.Texts;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import org.springframework.stereotype.Component;

/**
 * The configured models. Each has a thread of its own, which loads the model at its first
 * use, warms it up, and then runs its scheduler until the server stops.
 */
@Component
public class ServedModels implements AutoCloseable {

	/** The name that the first model also answers to. */
	public static final String DEFAULT = "default";

	private static final Logger logger = LoggerFactory.getLogger(ServedModels.class);

	private static final Duration STOP_TIME = Duration.ofSeconds(10);

	private static final Duration POLL_INTERVAL = Duration.ofMillis(200);

	private static final int LONGEST_QUOTED_NAME = 200;

	private final ModelSource source;

	private final SchedulerProperties properties;

	private final DialectProperties dialects;

	private final Duration longestWait;

	private final Shutdown shutdown;

	private final Map<String, ModelThread> modelThreads = new ConcurrentHashMap<>();

	/** Why a model cannot be loaded, where another try would fail alike. */
	private final Map<String, String> lastingFaults = new ConcurrentHashMap<>();

	ServedModels(ModelSource source, SchedulerProperties properties, DialectProperties dialects, LimitProperties limits,
			Shutdown shutdown) {
		dialects.requireServed(source.ids());
		this.source = source;
		this.dialects = dialects;
		this.properties = properties;
		this.longestWait = limits.requestTime();
		this.shutdown = shutdown;
	}

	/** The configured ids, the default model first. */
	public List<String> ids() {
		return this.source.ids();
	}

	/**
	 * The id that a request's name stands for.
	 * @throws GenerationException if no such model is configured
	 */
	public String resolve(@Nullable String name) {
		if (name != null && ids().contains(name)) {
			return name;
		}
		if (name == null || name.isEmpty() || name.equals(DEFAULT)) {
			return ids().getFirst();
		}
		throw new GenerationException(Kind.MODEL_NOT_FOUND,
				"The model '%s' is not served here. Use '%s' or one of: %s. To serve another, add it to formwork.models."
					.formatted(Texts.keepChars(name, LONGEST_QUOTED_NAME, ""), DEFAULT, String.join(", ", ids())));
	}

	/**
	 * Waits for a model, loading it if need be.
	 * @throws GenerationException if it is not configured or cannot be loaded
	 */
	public ServedModel get(@Nullable String name) {
		String id = resolve(name);
		requireUsable(id);
		try {
			return await(load(id));
		}
		catch (ExecutionException ex) {
			requireUsable(id);
			throw unavailable(id,
					"could not be loaded: " + ((ex.getCause() != null) ? ex.getCause() : ex).getMessage());
		}
		catch (TimeoutException ex) {
			throw unavailable(id, "is still loading.");
		}
		catch (InterruptedException ex) {
			Thread.currentThread().interrupt();
			throw unavailable(id, "was still loading when the server stopped.");
		}
	}

	/** Why a model will not load until it is corrected and the server restarted. */
	@Internal
	public Optional<String> lastingFault(String id) {
		return Optional.ofNullable(this.lastingFaults.get(id));
	}

	/**
	 * Refuses a model that has a lasting fault.
	 * @throws GenerationException if it has one
	 */
	@Internal
	public void requireUsable(String id) {
		lastingFault(id).ifPresent((fault) -> {
			throw new GenerationException(Kind.MODEL_UNUSABLE,
					"The model '%s' cannot be served until it is corrected and the server restarted. %s".formatted(id,
							fault));
		});
	}

	/** Looks for a lasting fault in the files that are at hand, without loading. */
	void check(String id) {
		try {
			this.source.check(id);
		}
		catch (ModelException ex) {
			noteFailure(id, ex);
		}
	}

	private void noteFailure(String id, Throwable failure) {
		if (failure instanceof BadSettingException || (failure instanceof ModelException ex && ex.isLasting())) {
			this.lastingFaults.put(id, String.valueOf(failure.getMessage()));
			// The default model's failure stops the start, with its own message.
			if (!id.equals(ids().getFirst())) {
				logger.warn("The model {} is not served. {}", id, failure.getMessage());
			}
		}
	}

	private ServedModel await(CompletableFuture<ServedModel> model)
			throws InterruptedException, ExecutionException, TimeoutException {
		long deadline = System.nanoTime() + this.longestWait.toNanos();
		while (true) {
			try {
				return model.get(POLL_INTERVAL.toMillis(), TimeUnit.MILLISECONDS);
			}
			catch (TimeoutException ex) {
				if (this.shutdown.isClosing()) {
					throw Shutdown.refusal();
				}
				if (System.nanoTime() - deadline > 0) {
					throw ex;
				}
			}
		}
	}

	/** The default model, if it is ready. */
	Optional<ServedModel> defaultIfReady() {
		return ifReady(resolve(null));
	}

	public boolean isLoading(String id) {
		ModelThread modelThread = this.modelThreads.get(id);
		return modelThread != null && !modelThread.ready().isDone();
	}

	public Optional<ServedModel> ifReady(String id) {
		return Optional.ofNullable(this.modelThreads.get(id))
			.map(ModelThread::ready)
			.filter((ready) -> ready.state() == CompletableFuture.State.SUCCESS)
			.map(CompletableFuture::resultNow);
	}

	CompletableFuture<ServedModel> load(String id) {
		return this.modelThreads.computeIfAbsent(id, (_) -> {
			CompletableFuture<ServedModel> ready = new CompletableFuture<>();
			// A daemon, since a download may ignore an interrupt.
			return new ModelThread(
					Thread.ofPlatform().name("model-" + ids().indexOf(id)).daemon().start(() -> run(id, ready)), ready);
		}).ready();
	}

	private void run(String id, CompletableFuture<ServedModel> ready) {
		try {
			LoadedModel loaded = this.source.load(id);
			try (LanguageModel network = loaded.network()) {
				ServedModel served = new ServedModel(loaded, this.dialects.dialectOf(loaded), this.properties);
				ModelWarmUp.run(served);
				int context = served.contextLength();
				logger.info("Serving {} on the {} backend, with a context of {} tokens{}", id, loaded.backend(),
						context,
						(context < network.contextLength()) ? " (all that formwork.scheduler.kv-budget holds)" : "");
				ready.complete(served);
				served.scheduler().run();
			}
		}
		catch (RuntimeException | Error ex) {
			// Unless the fault is lasting, the next request for this model loads it
			// again.
			if (!ready.isDone()) {
				noteFailure(id, ex);
			}
			this.modelThreads.remove(id);
			if (!ready.completeExceptionally(ex)) {
				logger.error("The model {} has stopped", id, ex);
			}
		}
	}

	private static GenerationException unavailable(String id, String reason) {
		return new GenerationException(Kind.MODEL_UNAVAILABLE, "The model '" + id + "' " + reason);
	}

	@Override
	public void close() throws InterruptedException {
		List<ModelThread> modelThreads = List.copyOf(this.modelThreads.values());
		modelThreads.forEach((modelThread) -> modelThread.thread().interrupt());
		for (ModelThread modelThread : modelThreads) {
			if (modelThread.ready().isDone()) {
				modelThread.thread().join(STOP_TIME);
			}
		}
	}

	private record ModelThread(Thread thread, CompletableFuture<ServedModel> ready) {
	}

}
