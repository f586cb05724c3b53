package dev.formwork.admin;

import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;

import dev.formwork.admin.schemas.FieldTallies;
import dev.formwork.cfg.ContextFreeGrammar;
import dev.formwork.constraint.CachedGrammar;
import dev.formwork.constraint.GrammarCache;
import dev.formwork.constraint.check.SchemaReview;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;

import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestMapping;

/** The dashboard's list of schemas and grammars, and the page of each. */
@Controller
@RequestMapping("/admin/schemas")
class SchemasController extends DashboardPages {

	private static final int SHOWN_REQUESTS = 20;

	private final GrammarCache grammars;

	private final RequestBoard board;

	private final FieldTallies tallies;

	SchemasController(GrammarCache grammars, RequestBoard board, FieldTallies tallies) {
		this.grammars = grammars;
		this.board = board;
		this.tallies = tallies;
	}

	@GetMapping
	String schemas(Model model, HttpServletRequest http) {
		List<Row> rows = this.grammars.grammars()
			.stream()
			.collect(Collectors.groupingBy(CachedGrammar::id))
			.values()
			.stream()
			.map(this::row)
			.sorted(Comparator.comparingLong(Row::hits).reversed().thenComparing((row) -> row.name().id()))
			.toList();
		model.addAttribute("rows", firstRows(rows)).addAttribute("total", rows.size());
		return view("schemas", http);
	}

	private Row row(List<CachedGrammar> variants) {
		CachedGrammar named = variants.stream()
			.min(Comparator.comparing((variant) -> variant.name() == null))
			.orElseThrow();
		return new Row(Objects.requireNonNull(SchemaName.of(named)), sum(variants, CachedGrammar::hits),
				sum(variants, (variant) -> variant.grammar().sizeInBytes()),
				variants.stream().mapToInt((variant) -> variant.grammar().relaxed().size()).max().orElse(0),
				sum(variants, CachedGrammar::replies), sum(variants, CachedGrammar::closedEarly),
				this.tallies.of(named.id()).stream().mapToLong(FieldTallies.Tally::overruled).sum());
	}

	private static long sum(List<CachedGrammar> variants, ToLongFunction<CachedGrammar> figure) {
		return variants.stream().mapToLong(figure).sum();
	}

	/** Its requests and its fields' counts outlast its place in the cache. */
	@GetMapping("/{id}")
	String schema(@PathVariable String id, Model model, HttpServletRequest http, HttpServletResponse response) {
		List<CachedGrammar> variants = this.grammars.grammars()
			.stream()
			.filter((cached) -> cached.id().equals(id))
			.toList();
		List<RequestSummary> requests = this.board.all().filter(RequestQuery.ofSchema(id)).toList();
		List<FieldTallies.Tally> fields = this.tallies.of(id);
		if (variants.isEmpty() && requests.isEmpty() && fields.isEmpty() && !isPoll(http)) {
			response.setStatus(HttpStatus.NOT_FOUND.value());
		}
		model.addAttribute("id", id)
			.addAttribute("row", variants.isEmpty() ? null : row(variants))
			.addAttribute("variants", variants)
			.addAttribute("fields", fields)
			.addAttribute("requests", requests.stream().limit(SHOWN_REQUESTS).toList())
			.addAttribute("total", requests.size());
		if (!variants.isEmpty() && !isPoll(http)) {
			CachedGrammar cached = variants.stream()
				.max(Comparator.comparingInt((variant) -> variant.schema().repairs().size()))
				.orElseThrow();
			ContextFreeGrammar grammar = cached.contextFree();
			model
				.addAttribute("text",
						(grammar != null) ? grammar.source().text()
								: Wording.indented(cached.schema().written().source()))
				.addAttribute("syntax", (grammar != null) ? Wording.code(grammar.source().syntax()) : "schema")
				.addAttribute("notes", firstRows(SchemaReview.notesOn(cached)))
				.addAttribute("relaxed", firstRows(cached.grammar().relaxed()));
		}
		return view("schema", http);
	}

	/** One schema, summed over the models and the options that it was compiled for. */
	record Row(SchemaName name, long hits, long bytes, int relaxed, long replies, long closedEarly, long overruled) {
	}

}
