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

/** The member has a shape that can be a schema. What is inside is checked later. */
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
