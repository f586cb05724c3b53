package dev.formwork.security;

import java.time.Duration;
import java.util.List;

import jakarta.servlet.Filter;

import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.actuate.endpoint.web.WebServerNamespace;
import org.springframework.boot.security.autoconfigure.actuate.web.servlet.EndpointRequest;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.annotation.Order;
import org.springframework.http.HttpHeaders;
import org.springframework.security.config.ObjectPostProcessor;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.annotation.web.configurers.AbstractHttpConfigurer;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.authentication.AnonymousAuthenticationFilter;
import org.springframework.security.web.context.SecurityContextHolderFilter;
import org.springframework.security.web.firewall.RequestRejectedHandler;
import org.springframework.security.web.header.HeaderWriterFilter;
import org.springframework.security.web.header.writers.ContentSecurityPolicyHeaderWriter;
import org.springframework.security.web.header.writers.DelegatingRequestMatcherHeaderWriter;
import org.springframework.security.web.servlet.util.matcher.PathPatternRequestMatcher;
import org.springframework.security.web.util.matcher.AndRequestMatcher;
import org.springframework.security.web.util.matcher.OrRequestMatcher;
import org.springframework.security.web.util.matcher.RequestMatcher;
import org.springframework.web.cors.CorsConfiguration;
import org.springframework.web.filter.CorsFilter;
import org.springframework.web.servlet.HandlerExceptionResolver;

/**
 * Sets up two filter chains: one for {@code /v1}, and one for all other paths, which need
 * the admin's login unless they are listed as public.
 * <p>
 * Each chain requires its secret if one is configured, and otherwise checks the {@code
 * Host} header. For example, with API keys and no admin password, {@code /v1/models}
 * needs a key, and {@code /admin} needs none but answers only under a local or allowed
 * name. A separate management port uses the same chains.
 */
@Configuration(proxyBeanMethods = false)
class AccessConfiguration {

	/** Stops injected scripts from running, and other sites from framing a page. */
	private static final String DASHBOARD_POLICY = "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'";

	/** Static content, which reveals nothing about this server. */
	private static final String[] PUBLIC_PATHS = { "/", DashboardRoutes.LOGIN_PAGE, DashboardRoutes.HOME + "/assets/**",
			"/webjars/**", "/swagger-ui.html", "/swagger-ui/**", "/v3/api-docs/**", "/v3/api-docs.yaml" };

	private final AccessProperties access;

	private final Refusals refusals;

	AccessConfiguration(AccessProperties access,
			@Qualifier("handlerExceptionResolver") HandlerExceptionResolver errors) {
		this.access = access;
		this.refusals = new Refusals(errors);
	}

	@Bean
	@Order(1)
	SecurityFilterChain apiChain(HttpSecurity http) {
		CorsConfiguration cors = cors();
		RequestMatcher allowedOrigin = (request) -> cors.checkOrigin(request.getHeader(HttpHeaders.ORIGIN)) != null;
		common(http, allowedOrigin).securityMatcher("/v1/**")
			.logout(AbstractHttpConfigurer::disable)
			.addFilter(new CorsFilter((request) -> allowedOrigin.matches(request) ? cors : null));
		if (!this.access.hasApiKeys()) {
			return checkHost(http).build();
		}
		ApiKeyFilter keys = new ApiKeyFilter(this.access.apiKeys(), this.refusals);
		return http.addFilterBefore(keys, AnonymousAuthenticationFilter.class)
			.authorizeHttpRequests((requests) -> requests
				// The playground calls the API with the admin's session.
				.requestMatchers(DashboardRoutes::isFromScript)
				.hasAnyRole(AccessRole.CLIENT.name(), AccessRole.ADMIN.name())
				.anyRequest()
				.hasRole(AccessRole.CLIENT.name()))
			.exceptionHandling((failures) -> failures
				.authenticationEntryPoint((request, response, _) -> keys.askForKey(request, response))
				.accessDeniedHandler((request, response, _) -> keys.askForKey(request, response)))
			.build();
	}

	@Bean
	@Order(2)
	SecurityFilterChain adminChain(HttpSecurity http, AdminPassword password) {
		common(http, (_) -> false).headers(
				(headers) -> headers.addHeaderWriter(new DelegatingRequestMatcherHeaderWriter(DashboardRoutes.PAGES,
						new ContentSecurityPolicyHeaderWriter(DASHBOARD_POLICY))));
		if (!this.access.hasAdminPassword()) {
			// The actuator shows health details only to an authenticated user.
			Filter everyoneIsAdmin = (request, response, chain) -> {
				AccessRole.ADMIN.grant();
				chain.doFilter(request, response);
			};
			return checkHost(http).logout(AbstractHttpConfigurer::disable)
				.addFilterBefore(everyoneIsAdmin, AnonymousAuthenticationFilter.class)
				.build();
		}
		RequestMatcher known = new OrRequestMatcher(DashboardRoutes.PAGES, EndpointRequest.toAnyEndpoint(),
				PathPatternRequestMatcher.pathPattern("/actuator/**"));
		return http.authenticationManager(password)
			.authorizeHttpRequests((requests) -> requests.requestMatchers(PUBLIC_PATHS)
				.permitAll()
				.requestMatchers(probes())
				.permitAll()
				.anyRequest()
				.hasRole(AccessRole.ADMIN.name()))
			.httpBasic((basic) -> basic.authenticationEntryPoint((_, response, _) -> LoginFlow.askForBasic(response)))
			.formLogin((form) -> form.loginPage(DashboardRoutes.LOGIN_PAGE)
				.successHandler((request, response, _) -> LoginFlow.succeed(request, response))
				.failureHandler((request, response, _) -> LoginFlow.fail(request, response)))
			.logout((logout) -> logout.logoutRequestMatcher(DashboardRoutes.LOGOUT)
				.logoutSuccessHandler((request, response, _) -> LoginFlow.end(request, response)))
			.exceptionHandling((failures) -> failures.authenticationEntryPoint((request, response, _) -> {
				if (known.matches(request)) {
					LoginFlow.start(request, response);
				}
				else {
					// Most likely a client whose base URL lacks /v1.
					this.refusals.noSuchRoute(request, response);
				}
			}))
			.build();
	}

	@Bean
	RequestRejectedHandler oddPaths() {
		return (request, response, _) -> this.refusals.noSuchRoute(request, response);
	}

	/**
	 * {@link CrossSiteFilter} replaces CSRF tokens. HSTS is left to the proxy that
	 * terminates TLS, since it applies to every port of a host.
	 */
	private HttpSecurity common(HttpSecurity http, RequestMatcher allowedOrigin) {
		return http.csrf(AbstractHttpConfigurer::disable)
			.addFilterBefore(new IdleSessionFilter(), SecurityContextHolderFilter.class)
			.addFilterBefore(new CrossSiteFilter(allowedOrigin, this.refusals), CorsFilter.class)
			.requestCache(AbstractHttpConfigurer::disable)
			.headers((headers) -> headers.cacheControl((cache) -> cache.disable())
				.httpStrictTransportSecurity((hsts) -> hsts.disable())
				.addObjectPostProcessor(new EagerHeaders()));
	}

	private HttpSecurity checkHost(HttpSecurity http) {
		return http.addFilterBefore(new HostFilter(this.access.allowedHosts(), this.refusals),
				HeaderWriterFilter.class);
	}

	/**
	 * No credentials are allowed, so another site never acts with the admin's session.
	 */
	private CorsConfiguration cors() {
		CorsConfiguration cors = new CorsConfiguration();
		cors.setAllowedOrigins(this.access.allowedOrigins());
		cors.setAllowedMethods(List.of("GET", "POST", "DELETE"));
		cors.addAllowedHeader(CorsConfiguration.ALL);
		cors.addExposedHeader(CorsConfiguration.ALL);
		cors.setMaxAge(Duration.ofMinutes(30));
		return cors;
	}

	/**
	 * The liveness and readiness probes: under the actuator's configured path, and at
	 * Boot's /livez and /readyz.
	 */
	private static RequestMatcher probes() {
		RequestMatcher named = (request) -> request.getRequestURI().endsWith("/liveness")
				|| request.getRequestURI().endsWith("/readiness");
		return new OrRequestMatcher(new AndRequestMatcher(named, EndpointRequest.to("health")),
				EndpointRequest.toAdditionalPaths(WebServerNamespace.SERVER, "health"));
	}

	/**
	 * Writes the security headers before the request is handled. By default they are
	 * written when the reply is committed or later, which races with Tomcat closing an
	 * asynchronous request on another thread.
	 */
	private static final class EagerHeaders implements ObjectPostProcessor<HeaderWriterFilter> {

		@Override
		public <F extends HeaderWriterFilter> F postProcess(F filter) {
			filter.setShouldWriteHeadersEagerly(true);
			return filter;
		}

	}

}
