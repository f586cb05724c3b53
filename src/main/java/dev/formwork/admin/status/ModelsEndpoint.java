package dev.formwork.admin.status;

import java.util.List;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.formwork.admin.Wording;
import dev.formwork.generation.GenerationException;
import dev.formwork.generation.SchedulerStatus;
import dev.formwork.generation.ServedModels;
import dev.formwork.generation.memory.MemoryBudget;
import dev.formwork.model.DownloadProgress;
import dev.formwork.security.Refusal;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.PropertyNamingStrategies.SnakeCaseStrategy;
import tools.jackson.databind.annotation.JsonNaming;

import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.WriteOperation;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.boot.actuate.endpoint.web.annotation.WebEndpoint;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Component;

/** Lists the models with their memory, and loads or unloads one. */
@Component
@WebEndpoint(id = "models")
class ModelsEndpoint {

	private static final int LONGEST_ID = 1024;

	private final ServedModels models;

	private final ModelStates states;

	ModelsEndpoint(ServedModels models, ModelStates states) {
		this.models = models;
		this.states = states;
	}

	@ReadOperation
	Listing list() {
		MemoryBudget budget = this.models.budget();
		return new Listing(new Memory(budget.bytes(), budget.weightBytes(), budget.cacheBytes()),
				this.models.ids().stream().map(this::describe).toList());
	}

	@WriteOperation
	WebEndpointResponse<Object> act(@Nullable String action, @Nullable String model) {
		if (!"load".equals(action) && !"unload".equals(action)) {
			return refuse(HttpStatus.BAD_REQUEST, "invalid_value", "action",
					"'action' must be \"load\" or \"unload\".");
		}
		if (model == null || model.isBlank() || model.length() > LONGEST_ID
				|| model.chars().anyMatch(Character::isISOControl)) {
			return refuse(HttpStatus.BAD_REQUEST, "invalid_value", "model",
					"'model' must be a hub id or a folder, of at most " + LONGEST_ID + " characters on one line.");
		}
		try {
			boolean load = "load".equals(action);
			String id = (load && !model.equals(ServedModels.DEFAULT)) ? model.strip() : this.models.resolveKnown(model);
			boolean done = load ? this.models.load(id) : this.models.unload(id);
			return new WebEndpointResponse<>(describe(id), (done ? HttpStatus.OK : HttpStatus.ACCEPTED).value());
		}
		catch (GenerationException ex) {
			return (ex.kind() == GenerationException.Kind.MODEL_NOT_FOUND)
					? refuse(HttpStatus.NOT_FOUND, "model_not_found", "model", String.valueOf(ex.getMessage()))
					: refuse(HttpStatus.SERVICE_UNAVAILABLE, ex.kind().code(), "model",
							String.valueOf(ex.getMessage()));
		}
	}

	private Model describe(String id) {
		ModelStates.ModelState model = this.states.of(id);
		ModelStates.Serving serving = model.serving();
		SchedulerStatus scheduler = (serving != null) ? serving.scheduler() : null;
		DownloadProgress download = model.download();
		return new Model(id, Wording.code(model.state()), (serving != null) ? serving.backend() : null,
				(serving != null) ? serving.contextLength() : null, (serving != null) ? serving.dialect() : null,
				this.models.requestsUsing(id), this.models.weightBytes(id),
				(scheduler != null) ? scheduler.runningBytes() + scheduler.prefixBytes() : 0,
				(download != null) ? new Download(download.file(), download.bytesDone(), download.bytesInAll()) : null,
				this.models.lastingFault(id).orElse(null));
	}

	private static WebEndpointResponse<Object> refuse(HttpStatus status, String code, String param, String message) {
		return new WebEndpointResponse<>(Refusal.of(code, param, message), status.value());
	}

	record Listing(Memory memory, List<Model> models) {
	}

	@JsonNaming(SnakeCaseStrategy.class)
	record Memory(long budgetBytes, long weightBytes, long cacheBytes) {
	}

	@JsonNaming(SnakeCaseStrategy.class)
	@JsonInclude(JsonInclude.Include.NON_NULL)
	record Model(String id, String state, @Nullable String backend, @Nullable Integer contextLength,
			@Nullable String dialect, int requests, long weightBytes, long cacheBytes, @Nullable Download download,
			@Nullable String error) {
	}

	@JsonNaming(SnakeCaseStrategy.class)
	record Download(String file, long bytesDone, long bytesTotal) {
	}

}
