package dev.formwork.constraint;

import java.util.Optional;

import dev.formwork.constraint.conflict.Conflict;
import dev.formwork.constraint.conflict.ConflictJudge;
import dev.formwork.support.Internal;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;
import tools.jackson.databind.node.StringNode;

/** Turns the conflicts of one finished document into {@code value_overruled} events. */
@Internal
public final class OverruledValues {

	private final ConflictJudge judge;

	private final String subject;

	private OverruledValues(CompiledSchema schema, JsonNode document, String subject) {
		this.judge = new ConflictJudge(DocumentValidator.JSON, document, schema.validator()::keywordAgainst);
		this.subject = subject;
	}

	public static OverruledValues inAnswer(OutputPlan plan, CompiledSchema schema, String content) {
		return new OverruledValues(schema, plan.isPlainText() ? StringNode.valueOf(content) : parse(content), "");
	}

	public static OverruledValues inCall(OutputPlan plan, String tool, String arguments) {
		return new OverruledValues(plan.tool(tool), parse(arguments), OutputPlan.subject(tool));
	}

	/**
	 * A truncated document has no values to judge, and its reply says that it is invalid.
	 */
	private static JsonNode parse(String json) {
		try {
			return DocumentValidator.JSON.readTree(json);
		}
		catch (JacksonException | NumberFormatException truncated) {
			return MissingNode.getInstance();
		}
	}

	/**
	 * The event's detail quotes nothing, so that it can be shown where text is hidden.
	 * @param lookahead what the model wrote after the conflict's token, with no mask
	 */
	public Optional<FallbackEvent> judge(Conflict conflict, byte[] lookahead) {
		return this.judge.judge(conflict, lookahead)
			.map((overruling) -> new FallbackEvent(FallbackEvent.Type.VALUE_OVERRULED, overruling.pointer(),
					this.subject + "The model wanted another value here, which " + overruling.keyword() + " forbids",
					overruling.keyword(), overruling.wanted(), Math.round(overruling.probability() * 1000) / 1000.0));
	}

}
