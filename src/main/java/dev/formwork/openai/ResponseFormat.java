package dev.formwork.openai;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.formwork.constraint.OutputSpec;
import dev.formwork.constraint.OutputSpec.Answer;
import dev.formwork.support.Internal;
import dev.formwork.web.JsonFields;
import dev.formwork.web.SchemaValue;
import io.swagger.v3.oas.annotations.media.Schema;
import jakarta.validation.Constraint;
import jakarta.validation.ConstraintValidator;
import jakarta.validation.ConstraintValidatorContext;
import jakarta.validation.Payload;
import jakarta.validation.Valid;
import jakarta.validation.constraints.NotNull;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * The form that a reply must take.
 *
 * @param schema the schema without a wrapper, as llama.cpp and the Responses API have it;
 * {@code name}, {@code description} and {@code strict} then stand beside it
 */
@ResponseFormat.SchemaMatchesType
@Internal
public record ResponseFormat(@Schema(implementation = String.class, allowableValues = {
		"text", "json_object", "json_schema" }) @NotNull(message = "is required") Type type,
		@JsonProperty("json_schema") @Valid @Nullable JsonSchemaFormat jsonSchema,
		@SchemaValue @Nullable JsonNode schema, @Nullable String name, @Nullable String description,
		@Nullable Boolean strict){

	/**
	 * Returns the answer that this asks for, or null for free text.
	 * @param param where this stands in the request
	 */
	public @Nullable Answer toAnswer(String param) {
		if (this.jsonSchema != null) {
			return schemaAnswer(this.jsonSchema.schema(), this.jsonSchema.description(),
					Boolean.TRUE.equals(this.jsonSchema.strict()), param + ".json_schema.schema")
				.named(this.jsonSchema.name());
		}
		JsonNode bare = JsonFields.present(this.schema);
		if (bare != null) {
			return schemaAnswer(bare, this.description, Boolean.TRUE.equals(this.strict), param + ".schema")
				.named(this.name);
		}
		return (this.type == Type.JSON_OBJECT) ? anyJsonAnswer(param) : null;
	}

	public static Answer schemaAnswer(JsonNode schema, @Nullable String description, boolean strict, String param) {
		return new Answer(Answer.Kind.JSON_SCHEMA, new OutputSpec.Schema(schema, strict, param), description);
	}

	public static Answer anyJsonAnswer(String param) {
		ObjectNode schema = JsonNodeFactory.instance.objectNode();
		schema.putArray("type").add("object").add("array");
		return new Answer(Answer.Kind.JSON_OBJECT, new OutputSpec.Schema(schema, false, param), null);
	}

	/** The schema, with or without a wrapper, or null if there is none. */
	public @Nullable JsonNode sentSchema() {
		return (this.jsonSchema != null) ? this.jsonSchema.schema() : JsonFields.present(this.schema);
	}

	public enum Type {

		TEXT, JSON_OBJECT, JSON_SCHEMA

	}

	/**
	 * Requires a schema where the type needs one, and refuses a schema that the type
	 * would ignore.
	 */
	@Target(ElementType.TYPE)
	@Retention(RetentionPolicy.RUNTIME)
	@Constraint(validatedBy = Validator.class)
	@interface SchemaMatchesType {

		String message() default "";

		Class<?>[] groups() default {};

		Class<? extends Payload>[] payload() default {};

	}

	static final class Validator implements ConstraintValidator<SchemaMatchesType, ResponseFormat> {

		@Override
		public boolean isValid(ResponseFormat format, ConstraintValidatorContext context) {
			boolean wrapped = format.jsonSchema() != null;
			boolean bare = JsonFields.present(format.schema()) != null;
			if (format.type() == Type.JSON_SCHEMA && !wrapped && !bare) {
				// A name beside the type shows that the form without a wrapper was meant.
				return refuse((format.name() != null) ? "schema" : "jsonSchema",
						"is required when the type is json_schema", context);
			}
			if (wrapped && format.type() != Type.JSON_SCHEMA) {
				return refuse("jsonSchema", "is allowed only when the type is json_schema", context);
			}
			if (bare && (wrapped || format.type() == Type.TEXT)) {
				return refuse("schema", "is not allowed beside json_schema, or when the type is text", context);
			}
			return true;
		}

		private static boolean refuse(String member, String problem, ConstraintValidatorContext context) {
			context.disableDefaultConstraintViolation();
			context.buildConstraintViolationWithTemplate(problem).addPropertyNode(member).addConstraintViolation();
			return false;
		}

	}

}
