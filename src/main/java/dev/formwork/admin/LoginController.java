package dev.formwork.admin;

import dev.formwork.security.AccessProperties;

import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.GetMapping;

/** Shows the login form. Spring Security reads what it posts. */
@Controller
class LoginController {

	private final AccessProperties access;

	LoginController(AccessProperties access) {
		this.access = access;
	}

	@GetMapping("/admin/login")
	String login() {
		return this.access.hasAdminPassword() ? "login" : "redirect:/admin";
	}

}
