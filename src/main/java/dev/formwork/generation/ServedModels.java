package dev.formwork.generation;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

import dev.formwork.constraint.GrammarCache;
import dev.formwork.generation.GenerationException.Kind;
import dev.formwork.generation.ResidentModels.Resident;
import dev.formwork.generation.memory.MemoryBudget;
import dev.formwork.generation.memory.MemoryProperties;
import dev.formwork.generation.scheduler.SchedulerProperties;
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
 * The models that are served: the configured ones, and those that the admin has loaded
 * since. Each has a thread of its own, which loads the model when it is needed, warms it
 * up, and runs its scheduler until it is unloaded.
 */
@Component
public class ServedModels implements AutoCloseable {

	/** The name that the first model also answers to. */
	public static final String DEFAULT = "default";

	private static final Logger logger = LoggerFactory.getLogger(ServedModels.class);

	private static final Duration STOP_TIME = Duration.ofSeconds(10);

	private static final Duration POLL_INTERVAL = Duration.ofMillis(200);

	private static final int LONGEST_QUOTED_NAME = 200;

	private static final Duration IDLE_CHECK_INTERVAL = Duration.ofMillis(250);

	private final ModelSource source;

	private final ModelNames names;

	private final SchedulerProperties properties;

	private final DialectProperties dialects;

	private final Duration longestWait;

	private final Shutdown shutdown;

	private final GrammarCache grammars;

	private final MemoryBudget budget;

	private final ResidentModels residents;

	private final ScheduledExecutorService idleTimer = Executors
		.newSingleThreadScheduledExecutor(Thread.ofVirtual().name("idle-models").factory());

	private final CopyOnWriteArrayList<String> ids;

	/** The models that have been ready at some time. */
	private final Set<String> served = ConcurrentHashMap.newKeySet();

	private final List<Consumer<String>> loadListeners = new CopyOnWriteArrayList<>();

	/** Why a model cannot be loaded, where another try would fail alike. */
	private final Map<String, String> lastingFaults = new ConcurrentHashMap<>();

	ServedModels(ModelSource source, SchedulerProperties properties, DialectProperties dialects, LimitProperties limits,
			MemoryProperties memory, GrammarCache grammars, Shutdown shutdown, ModelNames names) {
		this.names = names;
		dialects.requireServed(source.ids());
		this.source = source;
		this.dialects = dialects;
		this.properties = properties;
		this.longestWait = limits.requestTime();
		this.shutdown = shutdown;
		this.grammars = grammars;
		this.ids = new CopyOnWriteArrayList<>(source.ids());
		this.budget = new MemoryBudget(memory.budgetBytes(source.gpuBytes()));
		this.residents = new ResidentModels(this.budget, this::serve);
		Duration idleTime = memory.idleTime();
		if (idleTime != null) {
			long interval = IDLE_CHECK_INTERVAL.toMillis();
			var _ = this.idleTimer.scheduleWithFixedDelay(() -> this.residents.unloadIdle(idleTime), interval, interval,
					TimeUnit.MILLISECONDS);
		}
	}

	/** The default model comes first. */
	public List<String> ids() {
		return List.copyOf(this.ids);
	}

	@Internal
	public MemoryBudget budget() {
		return this.budget;
	}

	/**
	 * The id that a request's name stands for.
	 * @throws GenerationException if no such model is configured
	 */
	public String resolve(@Nullable String name) {
		return find(name).or(this.names::forAnyName).orElseThrow(() -> notServed(name));
	}

	/**
	 * As {@link #resolve}, but for the admin, whose slip must not reach the model behind
	 * the alias {@code *}.
	 */
	@Internal
	public String resolveKnown(String name) {
		return find(name).orElseThrow(() -> notServed(name));
	}

	private GenerationException notServed(@Nullable String name) {
		return new GenerationException(Kind.MODEL_NOT_FOUND,
				"The model '%s' is not served here. Use '%s' or one of: %s. To serve another, add it to formwork.models; to serve one under this name, to formwork.aliases."
					.formatted(Texts.keepChars(String.valueOf(name), LONGEST_QUOTED_NAME, ""), DEFAULT,
							String.join(", ", ids())));
	}

	private Optional<String> find(@Nullable String name) {
		return this.names.find(name, ids());
	}

	/** The names that {@code formwork.aliases} adds. */
	@Internal
	public List<String> aliases() {
		return this.names.aliases();
	}

	/**
	 * The context of a loaded model, or else the one that its files declare, if they are
	 * at hand.
	 */
	@Internal
	public Optional<Integer> contextLength(String id) {
		return ifReady(id).map(ServedModel::contextLength).or(() -> this.source.declaredContextLength(id));
	}

	/**
	 * Waits for a model, loading it if need be.
	 * @throws GenerationException if it is not configured or cannot be loaded
	 */
	public ServedModel get(@Nullable String name) {
		try (Lease lease = lease(name)) {
			return lease.model();
		}
	}

	/** As {@link #get}, and keeps the model loaded until the lease is closed. */
	@Internal
	public Lease lease(@Nullable String name) {
		String id = resolve(name);
		try {
			return awaitLease(id);
		}
		catch (TimeoutException ex) {
			throw unavailable(id, "is still loading.");
		}
	}

	/**
	 * Loads a model for the admin. One that is not configured is served from now until
	 * the server stops, unless it fails to load.
	 * @param id a hub id or a folder, as in {@code formwork.models}
	 * @return false if it is still loading when a request's time has passed
	 * @throws GenerationException if it cannot be loaded
	 */
	@Internal
	public boolean load(String id) {
		this.ids.addIfAbsent(id);
		// The admin may have corrected the model's files.
		this.lastingFaults.remove(id);
		try {
			awaitLease(id).close();
			return true;
		}
		catch (TimeoutException ex) {
			return false;
		}
	}

	/**
	 * Unloads a model once its requests have ended. The next request loads it again.
	 * @return false if some are still running when a request's time has passed
	 */
	@Internal
	public boolean unload(String id) {
		Resident resident = this.residents.find(id).orElse(null);
		if (resident == null) {
			return true;
		}
		resident.unload("the admin asked for it");
		try {
			await(id, resident.gone, deadline());
			return true;
		}
		catch (TimeoutException ex) {
			return false;
		}
	}

	private Lease awaitLease(String id) throws TimeoutException {
		requireUsable(id);
		long deadline = deadline();
		Resident resident;
		while ((resident = enter(id)) == null) {
			Optional<Resident> leaving = this.residents.find(id).filter(Resident::isLeaving);
			if (leaving.isPresent()) {
				await(id, leaving.get().gone, deadline);
			}
		}
		try {
			await(id, resident.ready, deadline);
			return new Lease(resident);
		}
		catch (RuntimeException | TimeoutException ex) {
			resident.leave();
			throw ex;
		}
	}

	private @Nullable Resident enter(String id) {
		return this.residents.enter(id, "model-" + this.ids.indexOf(id));
	}

	/** Loads the default model, for as long as that takes. */
	void loadDefault() {
		Resident resident = Objects.requireNonNull(enter(resolve(null)));
		try {
			resident.ready.join();
		}
		finally {
			resident.leave();
		}
	}

	/** Why a model will not load until it is corrected. */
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
					"The model '%s' cannot be served until it is corrected, and then loaded by the admin or by a restart. %s"
						.formatted(id, fault));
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
		if (!this.source.ids().contains(id) && !this.served.contains(id)) {
			this.ids.remove(id);
			logger.warn("The model that the admin asked for is not served. {}", failure.getMessage());
		}
		else if (isLasting(failure)) {
			this.lastingFaults.put(id, String.valueOf(failure.getMessage()));
			// The default model's failure stops the start, with its own message.
			if (!id.equals(ids().getFirst()) || this.served.contains(id)) {
				logger.warn("The model {} is not served. {}", id, failure.getMessage());
			}
		}
	}

	private static boolean isLasting(Throwable failure) {
		return failure instanceof BadSettingException || (failure instanceof ModelException ex && ex.isLasting());
	}

	private long deadline() {
		return System.nanoTime() + this.longestWait.toNanos();
	}

	private void await(String id, CompletableFuture<?> event, long deadline) throws TimeoutException {
		while (true) {
			try {
				event.get(POLL_INTERVAL.toMillis(), TimeUnit.MILLISECONDS);
				return;
			}
			catch (TimeoutException ex) {
				if (this.shutdown.isClosing()) {
					throw Shutdown.refusal();
				}
				if (System.nanoTime() - deadline > 0) {
					throw ex;
				}
			}
			catch (ExecutionException ex) {
				requireUsable(id);
				Throwable failure = Objects.requireNonNullElse(ex.getCause(), ex);
				throw (isLasting(failure) && !this.ids.contains(id))
						? new GenerationException(Kind.MODEL_NOT_FOUND, String.valueOf(failure.getMessage()))
						: unavailable(id, "could not be loaded: " + failure.getMessage());
			}
			catch (InterruptedException ex) {
				Thread.currentThread().interrupt();
				throw unavailable(id, "was still loading when the server stopped.");
			}
		}
	}

	/** The default model, if it is ready. */
	Optional<ServedModel> defaultIfReady() {
		return ifReady(resolve(null));
	}

	public boolean isLoading(String id) {
		return this.residents.find(id).filter((resident) -> !resident.ready.isDone()).isPresent();
	}

	/** Whether the model will be unloaded as soon as its requests have ended. */
	@Internal
	public boolean isUnloading(String id) {
		return this.residents.find(id).filter(Resident::isLeaving).isPresent();
	}

	@Internal
	public boolean hasBeenReady(String id) {
		return this.served.contains(id);
	}

	public Optional<ServedModel> ifReady(String id) {
		return this.residents.find(id)
			.map((resident) -> resident.ready)
			.filter((ready) -> ready.state() == CompletableFuture.State.SUCCESS)
			.map(CompletableFuture::resultNow);
	}

	@Internal
	public int requestsUsing(String id) {
		return this.residents.find(id).map(Resident::users).orElse(0);
	}

	@Internal
	public long weightBytes(String id) {
		return this.residents.find(id).map((resident) -> resident.account.weightBytes()).orElse(0L);
	}

	/** The listener gets a model's id each time that it has been loaded. */
	@Internal
	public void onLoad(Consumer<String> listener) {
		this.loadListeners.add(listener);
	}

	/** The life of a model's thread. */
	private void serve(Resident resident) {
		try {
			LoadedModel loaded = this.source.load(resident.id, resident::reserveWeights);
			try {
				resident.account.setWeights(Math.max(resident.account.weightBytes(), loaded.network().weightBytes()));
				run(resident, new ServedModel(loaded, this.dialects.dialectOf(loaded), this.properties,
						resident.account, resident::makeRoom));
			}
			finally {
				this.source.unload(loaded);
			}
		}
		catch (RuntimeException | Error ex) {
			// Unless the fault is lasting, the next request loads the model again.
			if (!resident.ready.isDone()) {
				noteFailure(resident.id, ex);
			}
			throw ex;
		}
	}

	private void run(Resident resident, ServedModel model) {
		ModelWarmUp.run(model);
		int context = model.contextLength();
		logger.info("Serving {} on the {} backend, with a context of {} tokens{}", resident.id,
				model.loaded().backend(), context, (context < model.loaded().network().contextLength())
						? " (all that " + model.limitingSetting() + " holds)" : "");
		this.served.add(resident.id);
		this.loadListeners.forEach((listener) -> listener.accept(resident.id));
		resident.publish(model);
		try {
			model.scheduler().run();
		}
		finally {
			// The grammars refer to the model's vocabulary, and would keep it in memory.
			this.grammars.forget(model.dialect());
		}
	}

	private static GenerationException unavailable(String id, String reason) {
		return new GenerationException(Kind.MODEL_UNAVAILABLE, "The model '" + id + "' " + reason);
	}

	@Override
	public void close() throws InterruptedException {
		this.idleTimer.shutdownNow();
		List<Resident> all = this.residents.all();
		all.forEach((resident) -> resident.thread.interrupt());
		for (Resident resident : all) {
			if (resident.ready.isDone()) {
				resident.thread.join(STOP_TIME);
			}
		}
	}

	/** Keeps a model loaded. Closing it again has no effect. */
	@Internal
	public static final class Lease implements AutoCloseable {

		private final Resident resident;

		private final AtomicBoolean closed = new AtomicBoolean();

		private Lease(Resident resident) {
			this.resident = resident;
		}

		public ServedModel model() {
			return this.resident.ready.resultNow();
		}

		@Override
		public void close() {
			if (!this.closed.getAndSet(true)) {
				this.resident.leave();
			}
		}

	}

}
