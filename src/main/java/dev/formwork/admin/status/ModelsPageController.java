package dev.formwork.admin.status;

import java.time.Duration;

import dev.formwork.admin.DashboardPages;
import jakarta.servlet.http.HttpServletRequest;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.http.HttpStatus;
import org.springframework.http.HttpStatusCode;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;

/**
 * The dashboard's page of models, which loads and unloads them through the actuator's
 * endpoint.
 */
@Controller
@RequestMapping("/admin/models")
class ModelsPageController extends DashboardPages {

	/** Long enough for a refusal, or for the model to show as loading. */
	private static final Duration PATIENCE = Duration.ofMillis(500);

	private final ModelsEndpoint endpoint;

	private final JsonMapper json;

	/** Why the latest action failed, which may be known only minutes after the click. */
	private volatile @Nullable String failure;

	ModelsPageController(ModelsEndpoint endpoint, JsonMapper json) {
		this.endpoint = endpoint;
		this.json = json;
	}

	@GetMapping
	String models(Model model, HttpServletRequest http) {
		model.addAttribute("listing", this.endpoint.list()).addAttribute("failure", this.failure);
		return view("models", http);
	}

	@PostMapping("/{action:load|unload}")
	@ResponseStatus(HttpStatus.NO_CONTENT)
	void act(@PathVariable String action, @RequestParam(defaultValue = "") String model) throws InterruptedException {
		this.failure = null;
		Thread.ofVirtual().start(() -> {
			WebEndpointResponse<Object> result = this.endpoint.act(action, model);
			if (HttpStatusCode.valueOf(result.getStatus()).isError()) {
				this.failure = this.json.valueToTree(result.getBody()).at("/error/message").asString();
			}
		}).join(PATIENCE);
	}

}
