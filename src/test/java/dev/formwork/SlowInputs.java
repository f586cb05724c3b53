package dev.formwork;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.time.Duration;

import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Makes a slow input a fuzzer's finding. It counts the thread's processor time, which
 * other work on the machine does not add to.
 */
public final class SlowInputs implements BeforeEachCallback, AfterEachCallback {

	/**
	 * The budgets allow about two seconds, and instrumented code is several times slower.
	 */
	private static final Duration LIMIT = Duration.ofSeconds(10);

	private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

	private long start;

	@Override
	public void beforeEach(ExtensionContext context) {
		this.start = THREADS.getCurrentThreadCpuTime();
	}

	@Override
	public void afterEach(ExtensionContext context) {
		assertThat(Duration.ofNanos(THREADS.getCurrentThreadCpuTime() - this.start)).isLessThan(LIMIT);
	}

}
