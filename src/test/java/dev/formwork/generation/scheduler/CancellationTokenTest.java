package dev.formwork.generation.scheduler;

import java.time.Duration;

import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

class CancellationTokenTest {

	private static final Duration LONG = Duration.ofHours(1);

	private final CancellationToken token = new CancellationToken(() -> false, () -> false);

	@Test
	void aRequestMayWindDownAfterItsTimeLimit() {
		this.token.expireAfter(Duration.ZERO, LONG);
		await().until(this.token::isExpired);
		assertThat(this.token.isOverdue()).isFalse();
		assertThat(this.token.timeoutReason()).contains("request-time").doesNotContain("wind-down-time");
	}

	@Test
	void finishNowStartsTheTimeForWindingDown() {
		this.token.expireAfter(LONG, Duration.ZERO);
		assertThat(this.token.timeoutReason()).isNull();
		this.token.requestFinish();
		await().until(this.token::isOverdue);
		assertThat(this.token.isExpired()).isTrue();
		assertThat(this.token.timeoutReason()).contains("an operator", "wind-down-time").doesNotContain("request-time");
	}

}
