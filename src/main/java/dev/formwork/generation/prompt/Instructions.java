package dev.formwork.generation.prompt;

import dev.formwork.constraint.OutputPlan;
import dev.formwork.constraint.OutputSpec;
import dev.formwork.constraint.SchemaStyle;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** The words that the server itself adds to a conversation. */
final class Instructions {

	/**
	 * Begins the system message if the request has none. Adding a system message replaces
	 * the template's default one, and small models answer worse without such a line.
	 */
	static final String PERSONA = "You are a helpful assistant. ";

	private static final String FILL_IN = "\nFill it in with real values from the conversation.";

	/**
	 * For a schema in which a key may be null. Told only in words, a small model still
	 * fills most keys. The examples come before the request's own form, so that all such
	 * requests share them in the prefix cache.
	 */
	private static final String WITH_NULLS = """
			Answer in JSON, in the form that is given. When you take values from a text, write null for \
			whatever it does not say, and never guess. Each detail belongs under one key only.

			Example
			Form: {"brand": string | null, "colour": string | null, "item": string | null, \
			"price": string | null, "quantity": string | null, "size": string | null}
			Text: Please send me two mugs in dark blue.
			Answer: {"brand": null, "colour": "dark blue", "item": "mugs", "price": null, "quantity": "two", \
			"size": null}

			Example
			Form: {"airline": string | null, "cabin_class": string | null, "departure_day": string | null, \
			"destination": string | null, "flight_number": string | null, "passenger_name": string | null, \
			"seat_type": string | null}
			Text: Get Ana Ruiz an aisle seat to Lima next Friday
			Answer: {"airline": null, "cabin_class": null, "departure_day": "next Friday", "destination": "Lima", \
			"flight_number": null, "passenger_name": "Ana Ruiz", "seat_type": "aisle"}

			Your form:\s""";

	private static final String LEAVE_OUT = " A key with a ? is optional: leave it out if you have nothing for it.";

	private Instructions() {
	}

	/** What the model should know about its answer, or null if it is told nothing. */
	static @Nullable String answer(OutputPlan plan) {
		OutputSpec.Answer answer = plan.spec().answer();
		if (answer == null || plan.answer() == null || plan.spec().toolUse().required()) {
			return null;
		}
		if (answer.schema().grammar() != null) {
			// A model that is shown a grammar tends to use all of its optional parts.
			return null;
		}
		JsonNode schema = plan.answer().document().source();
		String about = (answer.description() != null) ? answer.description() + "\n" : "";
		return about + switch (answer.kind()) {
			case JSON_OBJECT -> "Your answer is a JSON object." + FILL_IN;
			case JSON_SCHEMA -> describe(schema, plan.spec().constraints().schemaStyle());
			case PLAIN_TEXT -> schema.has("enum") ? "Answer with exactly one of: " + schema.get("enum")
					: "Answer with nothing but text that matches this regular expression: "
							+ schema.path("pattern").asString();
		};
	}

	private static String describe(JsonNode schema, SchemaStyle style) {
		SchemaOutline outline = (style == SchemaStyle.OUTLINE) ? SchemaOutline.of(schema).orElse(null) : null;
		if (outline == null) {
			return "Your answer is a JSON value that matches this schema:\n" + schema + FILL_IN;
		}
		return outline.hasNullable() ? WITH_NULLS + outline.text() : "Your answer is JSON of this form:\n"
				+ outline.text() + FILL_IN + (outline.hasOptional() ? LEAVE_OUT : "");
	}

	static String correction(String complaints) {
		return "That does not match the schema.\n" + complaints + "\nAnswer again, and correct this.";
	}

}
