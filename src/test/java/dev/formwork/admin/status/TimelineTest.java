package dev.formwork.admin.status;

import dev.formwork.admin.Held;
import dev.formwork.testing.TestServer;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

class TimelineTest {

	private final TestServer server = TestServer.scripted();

	@Test
	void theTimelinePlotsWhatHappenedBetweenReadings() {
		Timeline timeline = this.server.bean(Timeline.class);
		timeline.read();
		int known = timeline.series().time().size();
		this.server.send(Held.order().with("max_tokens", 5));
		timeline.read();
		Timeline.Series series = timeline.series();
		int from = Math.min(known, series.time().size() - 3);
		assertThat(series.fallbacks().stream().skip(Math.max(0, from))).anyMatch((count) -> count > 0);
		assertThat(series.tokensPerSecond().stream().skip(Math.max(0, from)))
			.anyMatch((speed) -> speed != null && speed > 0);
	}

}
