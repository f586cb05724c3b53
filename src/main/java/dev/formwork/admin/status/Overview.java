package dev.formwork.admin.status;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

import dev.formwork.admin.RequestBoard;
import dev.formwork.admin.RequestLog;
import dev.formwork.admin.RequestSummary;
import dev.formwork.admin.Wording;
import dev.formwork.constraint.CachedGrammar;
import dev.formwork.constraint.GrammarCache;
import dev.formwork.generation.RequestTrace.Outcome;
import dev.formwork.generation.SchedulerStatus;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;

import org.springframework.stereotype.Component;

/** Gathers the figures of the overview page. */
@Component
class Overview {

	private final ModelStates models;

	private final RequestBoard board;

	private final RequestLog log;

	private final GrammarCache grammars;

	private final Timeline timeline;

	private final MeterRegistry meters;

	Overview(ModelStates models, RequestBoard board, RequestLog log, GrammarCache grammars, Timeline timeline,
			MeterRegistry meters) {
		this.models = models;
		this.board = board;
		this.log = log;
		this.grammars = grammars;
		this.timeline = timeline;
		this.meters = meters;
	}

	Figures figures() {
		List<ModelStates.ModelState> models = this.models.all();
		List<SchedulerStatus> schedulers = models.stream()
			.flatMap((model) -> Stream.ofNullable(model.serving()))
			.map(ModelStates.Serving::scheduler)
			.toList();
		return new Figures(models, this.board.stuck(),
				List.of(queue(schedulers), kvCache(schedulers), grammarCache(), memory()), outcomes(),
				this.timeline.series());
	}

	private Tile queue(List<SchedulerStatus> schedulers) {
		long running = schedulers.stream().mapToLong(SchedulerStatus::running).sum();
		long places = schedulers.stream().mapToLong(SchedulerStatus::batchSize).sum();
		long waiting = schedulers.stream().mapToLong(SchedulerStatus::waiting).sum();
		return new Tile("Queue", Wording.count(running), "of " + places + " running", share(running, places),
				Wording.count(waiting) + " waiting · " + Wording.count(this.board.liveCount(), "live request"));
	}

	private Tile kvCache(List<SchedulerStatus> schedulers) {
		long running = schedulers.stream().mapToLong(SchedulerStatus::runningBytes).sum();
		long prefixes = schedulers.stream().mapToLong(SchedulerStatus::prefixBytes).sum();
		long budget = schedulers.stream().mapToLong(SchedulerStatus::budgetBytes).sum();
		return usage("KV cache", running + prefixes, budget,
				Wording.bytes(prefixes) + " of prefixes · " + Wording.percent(this.log.cachedShare()) + " hits");
	}

	private Tile grammarCache() {
		List<CachedGrammar> kept = this.grammars.grammars();
		long hits = this.grammars.hits();
		return usage("Grammar cache", kept.stream().mapToLong((cached) -> cached.grammar().sizeInBytes()).sum(),
				this.grammars.capacity(), Wording.count(kept.size(), "grammar") + " · "
						+ Wording.percent(share(hits, hits + this.grammars.misses())) + " hits");
	}

	private Tile memory() {
		Runtime runtime = Runtime.getRuntime();
		Gauge mlx = this.meters.find("formwork.mlx.memory.active").gauge();
		return usage("Java heap", runtime.totalMemory() - runtime.freeMemory(), runtime.maxMemory(),
				(mlx != null) ? "MLX holds " + Wording.bytes((long) mlx.value())
						: ResidentMemory.bytes()
							.map((bytes) -> Wording.bytes(bytes) + " resident in all")
							.orElse("Weights lie outside the heap"));
	}

	private List<Tally> outcomes() {
		return Arrays.stream(Outcome.values())
			.map((outcome) -> new Tally(Wording.code(outcome), this.log.count(outcome)))
			.toList();
	}

	private static Tile usage(String title, long bytes, long capacity, String note) {
		return new Tile(title, Wording.bytes(bytes), "of " + Wording.bytes(capacity), share(bytes, capacity), note);
	}

	private static double share(long part, long whole) {
		return (double) part / Math.max(1, whole);
	}

	record Figures(List<ModelStates.ModelState> models, List<RequestSummary> stuck, List<Tile> tiles,
			List<Tally> outcomes, Timeline.Series series) {
	}

	record Tile(String title, String value, String limit, double share, String note) {
	}

	record Tally(String outcome, long count) {
	}

}
