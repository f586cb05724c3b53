package dev.formwork.openai;

import dev.formwork.security.AccessProperties;
import io.swagger.v3.oas.models.OpenAPI;
import io.swagger.v3.oas.models.info.Info;
import io.swagger.v3.oas.models.security.SecurityRequirement;
import io.swagger.v3.oas.models.security.SecurityScheme;
import org.springdoc.core.utils.SpringDocUtils;
import tools.jackson.databind.JsonNode;

import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The head of the OpenAPI document that Swagger UI shows. */
@Configuration(proxyBeanMethods = false)
class ApiDescription {

	@Bean
	OpenAPI description(AccessProperties access) {
		SpringDocUtils.getConfig().replaceWithClass(JsonNode.class, Object.class);
		OpenAPI api = new OpenAPI().info(new Info().title("Formwork")
			.version("v1")
			.description("Local language models behind the OpenAI API, with output that matches a JSON Schema."));
		if (access.hasApiKeys()) {
			api.schemaRequirement("ApiKey", new SecurityScheme().type(SecurityScheme.Type.HTTP).scheme("bearer"))
				.addSecurityItem(new SecurityRequirement().addList("ApiKey"));
		}
		return api;
	}

}
