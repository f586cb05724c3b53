package dev.formwork.constraint;

import com.networknt.schema.Error;
import com.networknt.schema.ExecutionContext;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaContext;
import com.networknt.schema.SchemaLocation;
import com.networknt.schema.keyword.AbstractKeyword;
import com.networknt.schema.keyword.AbstractKeywordValidator;
import com.networknt.schema.keyword.KeywordValidator;
import com.networknt.schema.path.NodePath;
import dev.formwork.schema.KeywordNames;
import tools.jackson.databind.JsonNode;

/** Teaches the {@link DocumentValidator}'s library {@code x-verbatim}. */
final class VerbatimKeyword extends AbstractKeyword {

	VerbatimKeyword() {
		super(KeywordNames.VERBATIM);
	}

	@Override
	public KeywordValidator newValidator(SchemaLocation at, JsonNode demand, Schema parent, SchemaContext context) {
		return new AbstractKeywordValidator(this, demand, at) {

			@Override
			public void validate(ExecutionContext execution, JsonNode value, JsonNode root, NodePath location) {
				if (value.isString() && !((Evaluation) execution).isSpan(value.stringValue())) {
					execution.addError(Error.builder()
						.keyword(KeywordNames.VERBATIM)
						.schemaLocation(at)
						.schemaNode(demand)
						.instanceLocation(location)
						.instanceNode(value)
						.message("must be copied exactly from a user message or a tool result, in whole words")
						.build());
				}
			}

		};
	}

}
