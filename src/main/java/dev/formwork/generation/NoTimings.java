package dev.formwork.generation;

import dev.formwork.constraint.DecodingListener.Origin;

/** Measures nothing. */
enum NoTimings implements RequestObserver.Timings {

	INSTANCE;

	@Override
	public void queued(long nanos) {
	}

	@Override
	public void firstToken(long nanos) {
	}

	@Override
	public void betweenTokens(long nanos) {
	}

	@Override
	public void masked(long nanos) {
	}

	@Override
	public void wrote(Origin origin) {
	}

}
