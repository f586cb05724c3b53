package dev.formwork.model.hub;

import java.time.Duration;
import java.util.Locale;
import java.util.function.LongSupplier;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Logs progress in whole lines, which read well in a terminal and in a log file alike.
 */
final class ProgressLog implements DownloadListener {

	private static final Logger logger = LoggerFactory.getLogger(Hub.class);

	private static final long INTERVAL_NANOS = Duration.ofSeconds(3).toNanos();

	private final LongSupplier clock;

	private String file = "";

	private long lastTime;

	private long lastBytes;

	ProgressLog(LongSupplier clock) {
		this.clock = clock;
	}

	@Override
	public void progress(String file, long bytesDone, long bytesInAll) {
		long now = this.clock.getAsLong();
		if (!file.equals(this.file) || bytesDone < this.lastBytes) {
			logger.info("Downloading {} ({}){}", file, size(bytesInAll),
					(bytesDone > 0) ? ", resuming after " + size(bytesDone) : "");
		}
		else if (now - this.lastTime >= INTERVAL_NANOS) {
			logger.info("Downloading {}: {}% at {}/s", file, 100 * bytesDone / bytesInAll,
					size((long) ((bytesDone - this.lastBytes) * 1e9 / (now - this.lastTime))));
		}
		else {
			return;
		}
		this.file = file;
		this.lastTime = now;
		this.lastBytes = bytesDone;
	}

	static String size(long bytes) {
		int unit = (bytes >= 1e9) ? 3 : ((bytes >= 1e6) ? 2 : 1);
		return String.format(Locale.ROOT, "%.1f %cB", bytes / Math.pow(1000, unit), "kMG".charAt(unit - 1));
	}

}
