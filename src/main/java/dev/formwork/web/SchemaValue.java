package dev.formwork.web;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

import dev.formwork.constraint.check.SentSchema;
import dev.formwork.support.Internal;
import jakarta.validation.Constraint;
import jakarta.validation.ConstraintValidator;
import jakarta.validation.ConstraintValidatorContext;
import jakarta.validation.Payload;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * Requires an object, a boolean or a string, which are the forms that a schema can be
 * sent in. Its content is checked when it is compiled.
 */
@Target(ElementType.FIELD)
@Retention(RetentionPolicy.RUNTIME)
@Constraint(validatedBy = SchemaValue.Validator.class)
@Internal
public @interface SchemaValue {

	boolean required() default false;

	String message() default "must be a JSON object, a boolean, or a string that holds one";

	Class<?>[] groups() default {};

	Class<? extends Payload>[] payload() default {};

	final class Validator implements ConstraintValidator<SchemaValue, Object> {

		private boolean required;

		@Override
		public void initialize(SchemaValue annotation) {
			this.required = annotation.required();
		}

		@Override
		public boolean isValid(@Nullable Object value, ConstraintValidatorContext context) {
			JsonNode schema = JsonFields.present((value instanceof SentSchema sent) ? sent.json() : (JsonNode) value);
			return (schema == null) ? !this.required : schema.isObject() || schema.isBoolean() || schema.isString();
		}

	}

}
