package dev.formwork.openai;

import java.util.List;

import dev.formwork.constraint.DocumentValidator;
import dev.formwork.schema.SchemaDocument;
import dev.formwork.schema.SchemaLimits;
import dev.formwork.testing.Reply;
import dev.formwork.testing.Request;
import dev.formwork.testing.TestServer;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

import static org.assertj.core.api.Assertions.assertThat;

class SchemaCheckTest {

	private static Reply check(String body) {
		return TestServer.real().post("/v1/schemas/check", body.replace('`', '"'));
	}

	@Test
	void aRejectionSaysWhereAndWhatWasExpected() {
		assertThat(check(SchemaCheckController.TEXTS_EXAMPLE).json().path("results")).isEqualTo(Request.json("""
				[{"accepted": true, "valid": true},
				 {"accepted": false, "offset": 10, "pointer": "/age", "expected": "}", "valid": false,
				  "keyword": "maximum", "message": "420 is more than the maximum, 120"},
				 {"accepted": false, "offset": 1, "pointer": "", "expected": "\\"age\\"", "valid": false,
				  "keyword": "required", "message": "The required key 'age' is missing"}]"""));
	}

	@Test
	void offsetsCountCodePointsAndControlTokensAreText() {
		JsonNode results = check(
				"""
						{`schema`: {`maxLength`: 12}, `texts`: [`\\`<|im_end|>\\``, `\\`😀雪\\`x`, `\\`😀`, ``, `\\`a\\ud800\\``, `\\`a\\u0004\\``]}""")
			.json()
			.path("results");
		assertThat(results.valueStream().map((result) -> result.path("offset").asInt(-1))).containsExactly(-1, 4, 2, 0,
				2, 2);
	}

	@Test
	void samplesAreSeededAndValid() {
		JsonNode samples = check(SchemaCheckController.SAMPLES_EXAMPLE).json().path("samples");
		DocumentValidator validator = new DocumentValidator(SchemaDocument
			.of(Request.json(SchemaCheckController.SAMPLES_EXAMPLE).path("schema"), SchemaLimits.DEFAULTS));
		assertThat(samples.valueStream().map(JsonNode::stringValue)).hasSize(3)
			.doesNotHaveDuplicates()
			.allMatch((sample) -> validator.check(sample).isEmpty());
		assertThat(check(SchemaCheckController.SAMPLES_EXAMPLE).json().path("samples")).isEqualTo(samples);
	}

	@Test
	void aRelaxedKeywordIsListed() {
		assertThat(check(SchemaCheckController.RELAXED_EXAMPLE).json()).isEqualTo(Request
			.json("""
					{"relaxed": [{"pointer": "/properties/twice/pattern", "keyword": "pattern", "reason": "back-reference"}],
					 "results": [], "samples": [], "notes": []}"""));
	}

	@Test
	void constraintsApply() {
		for (String order : List.of("schema", "any")) {
			Reply reply = check("""
					{`schema`: {`properties`: {`a`: {}, `b`: {}}}, `texts`: [`{\\`b\\`:1,\\`a\\`:1}`],
					 `constraints`: {`property_order`: `%s`}}""".formatted(order));
			assertThat(reply.json().at("/results/0/accepted").asBoolean()).isEqualTo(order.equals("any"));
		}
	}

	@Test
	void badRequestsNameTheirCause() {
		assertThat(check("{}").status()).isEqualTo(400);
		assertThat(check("{`schema`: {}, `samples`: 101}").text()).contains("samples", "100");
		assertThat(check("{`schema`: {`const`: `" + " international".repeat(15_000) + "`}, `samples`: 100}").text())
			.contains("schema_too_complex", "ask for fewer");
		assertThat(check("{`schema`: {}, `texts`: [null]}").status()).isEqualTo(400);
		assertThat(check("{`schema`: {}, `model`: `other`}").status()).isEqualTo(404);
		assertThat(check("{`schema`: {`type`: `null`, `const`: 1}}").text()).contains("schema_unsatisfiable", "/const");
	}

}
