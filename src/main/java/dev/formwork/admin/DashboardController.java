package dev.formwork.admin;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

import dev.formwork.constraint.FallbackEvent;
import dev.formwork.constraint.GrammarCache;
import dev.formwork.generation.RequestTrace;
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
import org.springframework.web.bind.annotation.ModelAttribute;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.servlet.support.ServletUriComponentsBuilder;

/**
 * The dashboard's pages about requests and fallback events, and its playground.
 */
@Controller
@RequestMapping("/admin")
class DashboardController extends DashboardPages {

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
	String requests(@ModelAttribute(name = "query") RequestQuery query, Model model, HttpServletRequest http) {
		model.addAttribute("running", this.board.live().stream().filter(query).toList())
			.addAttribute("recent", firstRows(this.board.recent().stream().filter(query).toList()))
			.addAttribute("refused", firstRows(this.board.refused().stream().filter(query).toList()));
		if (!isPoll(http)) {
			model
				.addAttribute("schemas",
						schemaChoices(this.board.all().flatMap((request) -> Stream.ofNullable(request.schema())),
								query.schema()))
				.addAttribute("models", this.models.ids())
				.addAttribute("types", eventTypes())
				.addAttribute("outcomes", Stream.of(RequestTrace.Outcome.values()).map(Wording::code).toList())
				.addAttribute("keys",
						this.board.all()
							.flatMap((request) -> Stream.ofNullable(request.key()))
							.distinct()
							.sorted()
							.toList());
		}
		return view("requests", http);
	}

	@GetMapping("/requests/{id}")
	String request(@PathVariable String id, @RequestParam(required = false) @Nullable String choice, Model model,
			HttpServletRequest http, HttpServletResponse response) {
		RequestDetail request = this.board.watch(id).orElse(null);
		if (request == null) {
			List<String> alike = this.board.all()
				.filter(RequestQuery.ofId(id))
				.map(RequestSummary::id)
				.limit(2)
				.toList();
			if (!alike.isEmpty() && !isPoll(http)) {
				return (alike.size() == 1) ? "redirect:/admin/requests/" + alike.getFirst()
						: "redirect:/admin/requests?id={id}";
			}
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
			.addAttribute("fields", (shown != null) ? shown.fields() : null)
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

	/** For the playground, which shows a reply's fields as the request's page does. */
	@GetMapping("/requests/{id}/fields")
	String fields(@PathVariable String id, Model model) {
		model.addAttribute("fields",
				this.board.detail(id)
					.flatMap((request) -> request.choices().stream().findFirst())
					.map(ChoiceDetail::fields)
					.orElse(null));
		return "fields :: card";
	}

	/** A page that has nothing to poll asks this, to learn when its session has ended. */
	@GetMapping("/session")
	@ResponseStatus(HttpStatus.NO_CONTENT)
	void session() {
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
		model.addAttribute("events", firstRows(events))
			.addAttribute("total", events.size())
			.addAttribute("types", eventTypes())
			.addAttribute("schemas", schemaChoices(inEvents, schema))
			.addAttribute("type", type)
			.addAttribute("schema", schema);
		return view("fallbacks", http);
	}

	private static List<String> eventTypes() {
		return Arrays.stream(FallbackEvent.Type.values()).map(FallbackEvent.Type::code).toList();
	}

	/** The chosen schema is offered even if nothing in the list has it. */
	private List<SchemaName> schemaChoices(Stream<SchemaName> listed, String chosen) {
		Stream<SchemaName> cached = this.grammars.grammars()
			.stream()
			.filter((one) -> one.id().equals(chosen))
			.flatMap((one) -> Stream.ofNullable(SchemaName.of(one)));
		return SchemaName.distinct(Stream.concat(listed, cached));
	}

	@GetMapping("/playground")
	String playground(Model model) {
		model.addAttribute("models", this.models.ids()).addAttribute("needsKey", this.access.hasApiKeys());
		return "playground";
	}

}
