package dev.formwork.generation;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CompletionException;

import org.springframework.boot.ApplicationArguments;
import org.springframework.boot.ApplicationRunner;
import org.springframework.boot.actuate.info.Info;
import org.springframework.boot.actuate.info.InfoContributor;
import org.springframework.stereotype.Component;

/**
 * Loads the first model at the start, checks the others, and describes it in
 * {@code /actuator/info}. Runners run after the web server has started and before
 * readiness is reported, so probes answer during a download, readiness waits for a warm
 * model, and a model that fails stops the start.
 */
@Component
class DefaultModelLoader implements ApplicationRunner, InfoContributor {

	private final ServedModels models;

	DefaultModelLoader(ServedModels models) {
		this.models = models;
	}

	@Override
	public void run(ApplicationArguments arguments) {
		this.models.ids().stream().skip(1).forEach(this.models::check);
		try {
			this.models.loadDefault();
		}
		catch (CompletionException ex) {
			throw (ex.getCause() instanceof RuntimeException cause) ? cause : ex;
		}
		// Until they are compiled, the kernels allocate each vector, so the warm-up grows
		// the heap to ten times what is live. Only a full collection gives that back.
		System.gc();
	}

	@Override
	public void contribute(Info.Builder info) {
		Map<String, Object> details = new LinkedHashMap<>();
		details.put("models", this.models.ids());
		this.models.defaultIfReady().ifPresent((model) -> {
			details.put("backend", model.loaded().backend());
			details.put("context_length", model.contextLength());
		});
		info.withDetail("formwork", details);
	}

}
