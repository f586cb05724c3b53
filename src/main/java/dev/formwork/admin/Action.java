package dev.formwork.admin;

import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;

import dev.formwork.generation.RequestTrace;
import org.jspecify.annotations.Nullable;

/** What an operator can do to a live request. */
enum Action {

	FINISH, CANCEL,

	/** Probes the mask at every further step, even while no dashboard page is open. */
	WATCH;

	private static final Duration INDEFINITELY = Duration.ofDays(365);

	static Optional<Action> named(@Nullable String name) {
		return Arrays.stream(values()).filter((action) -> Wording.code(action).equals(name)).findFirst();
	}

	void applyTo(RequestTrace request) {
		switch (this) {
			case FINISH -> request.finish();
			case CANCEL -> request.cancel();
			case WATCH -> request.watch(INDEFINITELY);
		}
	}

}
