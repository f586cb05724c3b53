package dev.formwork.admin;

import java.net.URI;

import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.web.servlet.config.annotation.ViewControllerRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;
import org.springframework.web.servlet.function.RequestPredicates;
import org.springframework.web.servlet.function.RouterFunction;
import org.springframework.web.servlet.function.RouterFunctions;
import org.springframework.web.servlet.function.ServerResponse;

/** Leads to the dashboard from the addresses that people try. */
@Configuration(proxyBeanMethods = false)
class DashboardConfiguration implements WebMvcConfigurer {

	/** A client whose base URL lacks /v1 still gets the API's own 404. */
	@Bean
	RouterFunction<ServerResponse> browsersAtTheRoot() {
		return RouterFunctions.route(
				RequestPredicates.GET("/")
					.and((request) -> request.headers()
						.header(HttpHeaders.ACCEPT)
						.stream()
						.anyMatch((types) -> types.startsWith(MediaType.TEXT_HTML_VALUE))),
				(request) -> ServerResponse.status(HttpStatus.FOUND)
					.location(URI.create(request.servletRequest().getContextPath() + "/admin"))
					.build());
	}

	@Override
	public void addViewControllers(ViewControllerRegistry registry) {
		registry.addRedirectViewController("/admin/", "/admin");
	}

}
