package dev.formwork.admin.status;

import java.util.LinkedHashMap;
import java.util.Map;

import dev.formwork.admin.Wording;
import dev.formwork.model.DownloadProgress;

import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/**
 * Loading and stalling are two indicators, because a stall should get the server
 * restarted and a long download should not.
 */
@Configuration(proxyBeanMethods = false)
class HealthChecks {

	/** Out of service while the default model first downloads or loads. */
	@Bean
	HealthIndicator modelsHealthIndicator(ModelStates states) {
		return () -> {
			Health.Builder health = states.isStarting() ? Health.outOfService() : Health.up();
			states.all().forEach((model) -> health.withDetail(model.id(), describe(model)));
			return health.build();
		};
	}

	@Bean
	HealthIndicator modelThreadsHealthIndicator(ModelStates states) {
		return () -> {
			Health.Builder health = Health.up();
			for (ModelStates.ModelState model : states.all()) {
				ModelStates.Serving serving = model.serving();
				if (serving != null && model.state() == ModelStates.Availability.STALLED) {
					health.down()
						.withDetail(model.id(), "No step has finished for "
								+ Wording.time(serving.scheduler().busyFor()) + " (formwork.admin.stall)");
				}
			}
			return health.build();
		};
	}

	private static Map<String, Object> describe(ModelStates.ModelState model) {
		Map<String, Object> details = new LinkedHashMap<>();
		details.put("state", Wording.code(model.state()));
		DownloadProgress download = model.download();
		if (download != null) {
			details.put("file", download.file());
			details.put("bytes_done", download.bytesDone());
			details.put("bytes_total", download.bytesInAll());
		}
		return details;
	}

}
