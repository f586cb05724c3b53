package dev.formwork.generation;

import java.util.function.LongPredicate;

import dev.formwork.constraint.ModelDialect;
import dev.formwork.constraint.labels.LabelBiases;
import dev.formwork.generation.memory.MemoryBudget;
import dev.formwork.generation.scheduler.Scheduler;
import dev.formwork.generation.scheduler.SchedulerProperties;
import dev.formwork.model.LoadedModel;
import dev.formwork.support.Internal;

/** A model that is loaded, warm and taking requests. */
public final class ServedModel {

	private final LoadedModel loaded;

	private final ModelDialect dialect;

	private final Scheduler scheduler;

	private final LabelBiases labelBiases = new LabelBiases();

	ServedModel(LoadedModel loaded, ModelDialect dialect, SchedulerProperties properties, MemoryBudget.Account account,
			LongPredicate makeRoom) {
		this.loaded = loaded;
		this.dialect = dialect;
		this.scheduler = new Scheduler(loaded.network(), loaded.tokenizer().vocabulary(), properties, account,
				makeRoom);
	}

	public LoadedModel loaded() {
		return this.loaded;
	}

	public ModelDialect dialect() {
		return this.dialect;
	}

	public int contextLength() {
		return this.scheduler.contextLength();
	}

	/** The property that keeps the context below the model's own, if any does. */
	@Internal
	public String limitingSetting() {
		return this.scheduler.limitingSetting();
	}

	public SchedulerStatus status() {
		return this.scheduler.status();
	}

	LabelBiases labelBiases() {
		return this.labelBiases;
	}

	Scheduler scheduler() {
		return this.scheduler;
	}

}
