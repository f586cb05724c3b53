package dev.formwork.web;

import org.hibernate.validator.BaseHibernateValidatorConfiguration;

import org.springframework.boot.validation.autoconfigure.ValidationConfigurationCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

@Configuration(proxyBeanMethods = false)
class ValidationConfiguration {

	/** An error reports only one violation, and a large body could hold millions. */
	@Bean
	ValidationConfigurationCustomizer stopAtFirstViolation() {
		return (validation) -> validation.addProperty(BaseHibernateValidatorConfiguration.FAIL_FAST, "true");
	}

}
