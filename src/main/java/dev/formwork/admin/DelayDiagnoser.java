package dev.formwork.admin;

import java.time.Duration;
import java.util.Optional;

import dev.formwork.generation.RequestTrace;
import dev.formwork.generation.SchedulerStatus;
import dev.formwork.generation.SequenceTrace;
import dev.formwork.generation.SequenceTrace.Stage;

/** Diagnoses a live request that is not moving. */
final class DelayDiagnoser {

	private DelayDiagnoser() {
	}

	/** What holds up the request as a whole. */
	static Optional<Diagnosis> of(RequestTrace request, AdminProperties limits) {
		Duration blocked = request.blockedFor();
		if (blocked.compareTo(limits.silence()) > 0) {
			return Optional.of(new Diagnosis(Diagnosis.Kind.CLIENT_NOT_READING,
					"The client has read nothing of its stream for " + Wording.time(blocked) + ".",
					"Other requests are not held up. Look at the client or its proxy. Cancel frees the model at once,"
							+ " and the connection is dropped when its write times out."));
		}
		Duration age = since(request.started());
		if (request.prepared() == null && age.compareTo(limits.longWait()) > 0) {
			return Optional.of(new Diagnosis(Diagnosis.Kind.WAITING_TOO_LONG,
					"It has waited " + Wording.time(age) + " for its model to load, or for its schemas to compile.",
					"The overview shows how far the model has come."));
		}
		return Optional.empty();
	}

	static Optional<Diagnosis> of(SequenceTrace sequence, SchedulerStatus scheduler, AdminProperties limits) {
		Stage stage = sequence.stage();
		Duration still = since(sequence.lastChange());
		if (stage == Stage.WAITING && still.compareTo(limits.longWait()) > 0) {
			return Optional.of(new Diagnosis(
					Diagnosis.Kind.WAITING_TOO_LONG, "It has been in the queue for %s, behind %s."
						.formatted(Wording.time(still), Wording.count(scheduler.running(), "running sequence")),
					queueAdvice(scheduler, limits)));
		}
		if ((stage == Stage.PREFILL || stage == Stage.DECODING) && still.compareTo(limits.silence()) > 0) {
			return Optional
				.of(new Diagnosis(Diagnosis.Kind.NO_TOKEN, "No token has come for " + Wording.time(still) + ".",
						isSlow(scheduler, limits) ? slowStepAdvice(scheduler)
								: "The model is reading other requests' prompts first. Wait, or cancel those."));
		}
		return Optional.empty();
	}

	private static String queueAdvice(SchedulerStatus scheduler, AdminProperties limits) {
		if (isSlow(scheduler, limits)) {
			return slowStepAdvice(scheduler);
		}
		return (scheduler.running() >= scheduler.batchSize())
				? "The batch is full. Finish the requests that hold it, or raise formwork.scheduler.batch-size."
				: "The KV cache is full. Finish the longest requests, or raise formwork.memory.budget,"
						+ " and formwork.scheduler.kv-budget if it is set.";
	}

	private static boolean isSlow(SchedulerStatus scheduler, AdminProperties limits) {
		return scheduler.busyFor().compareTo(limits.silence().dividedBy(2)) > 0;
	}

	private static String slowStepAdvice(SchedulerStatus scheduler) {
		return "The model has been in one step for " + Wording.time(scheduler.busyFor())
				+ ". If it is reading a long prompt, lower formwork.scheduler.prefill-chunk; if not, check that the"
				+ " machine is not short of memory. Cancel works meanwhile.";
	}

	private static Duration since(long time) {
		return Duration.ofNanos(System.nanoTime() - time);
	}

}
