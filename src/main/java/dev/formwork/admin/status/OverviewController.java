package dev.formwork.admin.status;

import dev.formwork.admin.DashboardPages;
import jakarta.servlet.http.HttpServletRequest;
import tools.jackson.databind.json.JsonMapper;

import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestMapping;

/** The dashboard's first page. */
@Controller
@RequestMapping("/admin")
class OverviewController extends DashboardPages {

	private final Overview overview;

	private final JsonMapper json;

	OverviewController(Overview overview, JsonMapper json) {
		this.overview = overview;
		this.json = json;
	}

	@GetMapping
	String overview(Model model, HttpServletRequest http) {
		Overview.Figures figures = this.overview.figures();
		model.addAttribute("figures", figures).addAttribute("series", this.json.writeValueAsString(figures.series()));
		return view("overview", http);
	}

}
