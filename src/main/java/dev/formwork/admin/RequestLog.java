package dev.formwork.admin;

import dev.formwork.constraint.CachedGrammar;
import dev.formwork.constraint.FallbackEvent;
import dev.formwork.generation.RequestObserver;
import dev.formwork.generation.RequestTrace;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import org.springframework.stereotype.Component;

/** Logs the end of each request. */
@Component
class RequestLog implements RequestObserver {

	private static final Logger logger = LoggerFactory.getLogger(RequestLog.class);

	@Override
	public void onStart(RequestTrace request) {
		logger.debug("Request {} started", request.id());
	}

	@Override
	public void onFallback(RequestTrace request, FallbackEvent event, @Nullable CachedGrammar schema) {
		logger.debug("Request {} met {}", request.id(), event.type().code());
	}

	@Override
	public void onEnd(RequestTrace request) {
		RequestTrace.Ending ending = request.ending();
		if (ending != null) {
			logger.info("Request {} {}", request.id(), Words.code(ending.outcome()));
		}
	}

}
