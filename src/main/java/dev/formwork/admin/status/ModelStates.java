package dev.formwork.admin.status;

import java.time.Duration;
import java.util.List;
import java.util.function.ToDoubleFunction;

import dev.formwork.admin.AdminProperties;
import dev.formwork.generation.SchedulerStatus;
import dev.formwork.generation.ServedModel;
import dev.formwork.generation.ServedModels;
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

	ModelStates(ServedModels models, ModelSource source, AdminProperties properties) {
		this.models = models;
		this.source = source;
		this.stall = properties.stall();
	}

	/** The default model first. */
	List<ModelState> all() {
		return this.models.ids().stream().map(this::of).toList();
	}

	private ModelState of(String id) {
		boolean loading = this.models.isLoading(id);
		ServedModel served = this.models.ifReady(id).orElse(null);
		if (served != null) {
			SchedulerStatus status = served.status();
			return new ModelState(id,
					(status.busyFor().compareTo(this.stall) > 0) ? Availability.STALLED : Availability.READY,
					new Serving(served.loaded().backend(), served.contextLength(), status), null);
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
		for (String id : this.models.ids()) {
			gauge(id, "sequences.running", "Sequences in the batch", SchedulerStatus::running).register(meters);
			gauge(id, "sequences.waiting", "Sequences in the queue", SchedulerStatus::waiting).register(meters);
			gauge(id, "kv.running", "KV caches of running sequences", SchedulerStatus::runningBytes)
				.baseUnit(BaseUnits.BYTES)
				.register(meters);
			gauge(id, "kv.prefixes", "KV caches kept for their prompts", SchedulerStatus::prefixBytes)
				.baseUnit(BaseUnits.BYTES)
				.register(meters);
		}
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

		/** Its thread has work, and has not finished a step for too long. */
		STALLED,

		/** It cannot be loaded, and another try would fail alike. */
		UNUSABLE

	}

	record ModelState(String id, Availability state, @Nullable Serving serving, @Nullable DownloadProgress download) {
	}

	record Serving(String backend, int contextLength, SchedulerStatus scheduler) {
	}

}
