package dev.formwork.admin;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

import dev.formwork.constraint.CachedGrammar;
import dev.formwork.constraint.FallbackEvent;
import dev.formwork.constraint.GrammarCache;
import dev.formwork.generation.ServedModels;
import dev.formwork.security.AccessProperties;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.servlet.support.ServletUriComponentsBuilder;

/**
 * The dashboard's pages about requests, fallback events and schemas, and its playground.
 */
@Controller
@RequestMapping("/admin")
class DashboardController extends DashboardPages {

	private static final int SHOWN_ROWS = 200;

	private final RequestBoard board;

	private final GrammarCache grammars;

	private final ServedModels models;

	private final AdminProperties properties;

	private final AccessProperties access;

	private final JsonMapper json;

	DashboardController(RequestBoard board, GrammarCache grammars, ServedModels models, AdminProperties properties,
			AccessProperties access, JsonMapper json) {
		this.board = board;
		this.grammars = grammars;
		this.models = models;
		this.properties = properties;
		this.access = access;
		this.json = json;
	}

	@GetMapping("/requests")
	String requests(Model model, HttpServletRequest http) {
		model.addAttribute("running", this.board.live()).addAttribute("recent", firstRows(this.board.recent()));
		return view("requests", http);
	}

	@GetMapping("/requests/{id}")
	String request(@PathVariable String id, @RequestParam(required = false) @Nullable String choice, Model model,
			HttpServletRequest http, HttpServletResponse response) {
		RequestDetail request = this.board.watch(id).orElse(null);
		if (request == null) {
			// htmx shows only what comes with a success.
			response.setStatus((isPoll(http) ? HttpStatus.OK : HttpStatus.NOT_FOUND).value());
			return view("unknown-request", http);
		}
		String index = (choice != null) ? choice : String.valueOf(request.summary().choice());
		ChoiceDetail shown = request.choices()
			.stream()
			.filter((one) -> String.valueOf(one.index()).equals(index))
			.findFirst()
			.orElse(request.choices().isEmpty() ? null : request.choices().getFirst());
		model.addAttribute("detail", request)
			.addAttribute("summary", request.summary())
			.addAttribute("choice", shown)
			.addAttribute("events", request.events().reversed())
			.addAttribute("diagnoses",
					(shown != null) ? shown.diagnoses() : Stream.ofNullable(request.summary().diagnosis()).toList())
			.addAttribute("removed", this.json.writeValueAsString((shown != null) ? shown.removed() : List.of()))
			.addAttribute("showText", this.properties.showText())
			.addAttribute("curl",
					request.curl(ServletUriComponentsBuilder.fromContextPath(http).replacePath(null).toUriString(),
							this.access.hasApiKeys()));
		return view("request", http);
	}

	/** A request that has just ended needs nothing done, and the next poll shows that. */
	@PostMapping("/requests/{id}/{action:finish|cancel}")
	@ResponseStatus(HttpStatus.NO_CONTENT)
	void act(@PathVariable String id, @PathVariable String action) {
		this.board.act(id, Action.named(action).orElseThrow());
	}

	@GetMapping("/fallbacks")
	String fallbacks(@RequestParam(defaultValue = "") String type, @RequestParam(defaultValue = "") String schema,
			Model model, HttpServletRequest http) {
		List<LoggedEvent> events = this.board.events(type, schema);
		Stream<SchemaName> inEvents = this.board.events(null, null)
			.stream()
			.flatMap((event) -> Stream.ofNullable(event.schema()));
		Stream<SchemaName> chosen = this.grammars.grammars()
			.stream()
			.filter((cached) -> cached.id().equals(schema))
			.flatMap((cached) -> Stream.ofNullable(SchemaName.of(cached)));
		model.addAttribute("events", firstRows(events))
			.addAttribute("total", events.size())
			.addAttribute("types", Arrays.stream(FallbackEvent.Type.values()).map(FallbackEvent.Type::code).toList())
			.addAttribute("schemas", Stream.concat(inEvents, chosen).distinct().toList())
			.addAttribute("type", type)
			.addAttribute("schema", schema);
		return view("fallbacks", http);
	}

	@GetMapping("/schemas")
	String schemas(Model model, HttpServletRequest http) {
		// The hit counts are copied first, since a sort fails if its keys change.
		List<CachedGrammar> kept = this.grammars.grammars()
			.stream()
			.map((cached) -> Map.entry(cached, cached.hits()))
			.sorted(Map.Entry.<CachedGrammar, Long>comparingByValue()
				.reversed()
				.thenComparing((entry) -> entry.getKey().id()))
			.map(Map.Entry::getKey)
			.toList();
		model.addAttribute("grammars", firstRows(kept)).addAttribute("total", kept.size());
		return view("schemas", http);
	}

	@GetMapping("/playground")
	String playground(Model model) {
		model.addAttribute("models", this.models.ids()).addAttribute("needsKey", this.access.hasApiKeys());
		return "playground";
	}

	private static <T> List<T> firstRows(List<T> rows) {
		return rows.subList(0, Math.min(rows.size(), SHOWN_ROWS));
	}

}
