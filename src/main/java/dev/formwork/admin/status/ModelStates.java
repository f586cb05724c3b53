package dev.formwork.admin.status;

import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.ToDoubleFunction;

import dev.formwork.admin.AdminProperties;
import dev.formwork.admin.Wording;
import dev.formwork.generation.SchedulerStatus;
import dev.formwork.generation.ServedModel;
import dev.formwork.generation.ServedModels;
import dev.formwork.generation.memory.MemoryBudget;
import dev.formwork.model.DownloadProgress;
import dev.formwork.model.ModelSource;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.BaseUnits;
import io.micrometer.core.instrument.binder.MeterBinder;
import org.jspecify.annotations.Nullable;

import org.springframework.stereotype.Component;

/** Says how each configured model is doing, for health, gauges and the overview. */
@Component
class ModelStates implements MeterBinder {

	private final ServedModels models;

	private final ModelSource source;

	private final Duration stall;

	/** The models that the admin has added, and that have their gauges. */
	private final Set<String> added = ConcurrentHashMap.newKeySet();

	ModelStates(ServedModels models, ModelSource source, AdminProperties properties) {
		this.models = models;
		this.source = source;
		this.stall = properties.stall();
	}

	/** The default model first. */
	List<ModelState> all() {
		return this.models.ids().stream().map(this::of).toList();
	}

	/** A model that is loaded again on demand keeps the server in service meanwhile. */
	boolean isStarting() {
		String id = this.models.ids().getFirst();
		Availability state = of(id).state();
		return (state == Availability.DOWNLOADING || state == Availability.LOADING) && !this.models.hasBeenReady(id);
	}

	ModelState of(String id) {
		boolean loading = this.models.isLoading(id);
		ServedModel served = this.models.ifReady(id).orElse(null);
		if (served != null) {
			SchedulerStatus status = served.status();
			return new ModelState(id,
					(status.busyFor().compareTo(this.stall) > 0) ? Availability.STALLED
							: this.models.isUnloading(id) ? Availability.UNLOADING : Availability.READY,
					new Serving(served.loaded().backend(), served.contextLength(),
							Wording.code(served.dialect().callFormat()), status),
					null);
		}
		if (this.models.lastingFault(id).isPresent()) {
			return new ModelState(id, Availability.UNUSABLE, null, null);
		}
		DownloadProgress download = this.source.download(id).orElse(null);
		return new ModelState(id, (download != null) ? Availability.DOWNLOADING
				: loading ? Availability.LOADING : Availability.NOT_LOADED, null, download);
	}

	@Override
	public void bindTo(MeterRegistry meters) {
		this.models.ids().forEach((id) -> bindModel(id, meters));
		this.models.onLoad((id) -> {
			if (!this.source.ids().contains(id) && this.added.add(id)) {
				bindModel(id, meters);
			}
		});
		Gauge.builder("formwork.memory.budget", this.models.budget(), MemoryBudget::bytes)
			.description("What the weights and KV caches of all models may take")
			.baseUnit(BaseUnits.BYTES)
			.register(meters);
	}

	private void bindModel(String id, MeterRegistry meters) {
		gauge(id, "sequences.running", "Sequences in the batch", SchedulerStatus::running).register(meters);
		gauge(id, "sequences.waiting", "Sequences in the queue", SchedulerStatus::waiting).register(meters);
		gauge(id, "kv.running", "KV caches of running sequences", SchedulerStatus::runningBytes)
			.baseUnit(BaseUnits.BYTES)
			.register(meters);
		gauge(id, "kv.prefixes", "KV caches kept for their prompts", SchedulerStatus::prefixBytes)
			.baseUnit(BaseUnits.BYTES)
			.register(meters);
		Gauge.builder("formwork.weights", this.models, (models) -> models.weightBytes(id))
			.description("The weights of a model that is loaded")
			.tag("model", id)
			.baseUnit(BaseUnits.BYTES)
			.register(meters);
	}

	private Gauge.Builder<ServedModels> gauge(String id, String name, String description,
			ToDoubleFunction<SchedulerStatus> reading) {
		return Gauge
			.builder("formwork." + name, this.models,
					(models) -> models.ifReady(id).map((model) -> reading.applyAsDouble(model.status())).orElse(0.0))
			.description(description)
			.tag("model", id);
	}

	enum Availability {

		NOT_LOADED, DOWNLOADING, LOADING, READY,

		/** It takes no new requests, and is unloaded when the present ones have ended. */
		UNLOADING,

		/** Its thread has work, and has not finished a step for too long. */
		STALLED,

		/** It cannot be loaded, and another try would fail alike. */
		UNUSABLE

	}

	record ModelState(String id, Availability state, @Nullable Serving serving, @Nullable DownloadProgress download) {
	}

	record Serving(String backend, int contextLength, String dialect, SchedulerStatus scheduler) {
	}

}
