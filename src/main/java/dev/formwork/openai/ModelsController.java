package dev.formwork.openai;

import java.time.Instant;
import java.util.List;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.formwork.generation.ServedModels;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;

import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = "Models")
@RestController
class ModelsController {

	private final ServedModels models;

	private final long started = Instant.now().getEpochSecond();

	ModelsController(ServedModels models) {
		this.models = models;
	}

	@Operation(summary = "List the models that can be served, the default first")
	@GetMapping("/v1/models")
	ModelList list() {
		return new ModelList("list",
				this.models.ids()
					.stream()
					.filter((id) -> this.models.lastingFault(id).isEmpty())
					.map(this::describe)
					.toList());
	}

	@Operation(summary = "Describe a model, without loading it")
	@GetMapping("/v1/models/{*id}")
	Model get(@PathVariable String id) {
		// The variable keeps the slash in front of it, which a folder's id has too.
		String resolved = this.models.resolve(this.models.ids().contains(id) ? id : id.replaceFirst("^/", ""));
		this.models.requireUsable(resolved);
		return describe(resolved);
	}

	private Model describe(String id) {
		return new Model(id, "model", this.started, "formwork");
	}

	record ModelList(String object, List<Model> data) {
	}

	record Model(String id, String object, long created, @JsonProperty("owned_by") String ownedBy) {
	}

}
