package dev.formwork.openai;

import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.formwork.generation.ServedModels;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.tags.Tag;
import org.jspecify.annotations.Nullable;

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

	@Operation(summary = "List the models that can be served, the default first, and their aliases")
	@GetMapping("/v1/models")
	ModelList list() {
		return new ModelList("list",
				Stream.concat(this.models.ids().stream(), this.models.aliases().stream())
					.distinct()
					.filter((name) -> this.models.lastingFault(this.models.resolve(name)).isEmpty())
					.map((name) -> describe(name, this.models.resolve(name)))
					.toList());
	}

	@Operation(summary = "Describe a model, without loading it")
	@GetMapping("/v1/models/{*id}")
	Model get(@Parameter(example = ServedModels.DEFAULT) @PathVariable String id) {
		// The variable keeps the slash in front of it, which a folder's id has too.
		String resolved = this.models.resolve(this.models.ids().contains(id) ? id : id.replaceFirst("^/", ""));
		this.models.requireUsable(resolved);
		return describe(resolved, resolved);
	}

	private Model describe(String name, String id) {
		Integer context = this.models.contextLength(id).orElse(null);
		return new Model(name, "model", this.started, "formwork", context, context);
	}

	record ModelList(String object, List<Model> data) {
	}

	/**
	 * @param contextLength null until the model's files have been downloaded
	 * @param maxModelLen the same, under the name that vLLM's clients read
	 */
	record Model(String id, String object, long created, @JsonProperty("owned_by") String ownedBy,
			@JsonProperty("context_length") @Nullable Integer contextLength,
			@JsonProperty("max_model_len") @Nullable Integer maxModelLen) {
	}

}
