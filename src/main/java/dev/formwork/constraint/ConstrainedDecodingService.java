package dev.formwork.constraint;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;

import dev.formwork.cfg.syntax.GrammarException;
import dev.formwork.constraint.reply.ReplyDecoder;
import dev.formwork.grammar.Grammar;
import dev.formwork.grammar.GrammarOptions;
import dev.formwork.schema.SchemaException;
import dev.formwork.schema.SchemaException.Kind;
import dev.formwork.schema.repair.RepairMode;
import dev.formwork.support.Bytes;

import org.springframework.stereotype.Service;

/** Prepares constrained decoding: a plan per request, then a processor per sequence. */
@Service
public class ConstrainedDecodingService {

	private final GrammarCache grammars;

	ConstrainedDecodingService(GrammarCache grammars) {
		this.grammars = grammars;
	}

	/**
	 * Compiles every schema of a request, so that none can be refused later.
	 * @throws SchemaRefusedException if one is refused
	 */
	public OutputPlan plan(OutputSpec spec, ModelDialect dialect) {
		return plan(spec, dialect, (_) -> {
		});
	}

	/**
	 * As {@link #plan(OutputSpec, ModelDialect)}.
	 * @param onCompiled sees each grammar before the next is compiled, and may refuse it
	 * with a {@link SchemaException}
	 */
	public OutputPlan plan(OutputSpec spec, ModelDialect dialect, Consumer<Grammar> onCompiled) {
		GrammarOptions options = spec.constraints().grammar();
		CompiledSchema answer = null;
		if (spec.answer() != null) {
			try {
				answer = compile(spec.answer().schema(), options, spec.constraints().repairMode(false), dialect);
				answer.cached().setName(spec.answer().name());
				onCompiled.accept(answer.grammar());
			}
			catch (SchemaException ex) {
				throw new SchemaRefusedException("", spec.answer().schema().param(), ex);
			}
			catch (GrammarException ex) {
				throw new SchemaRefusedException("", spec.answer().schema().param(), ex);
			}
		}
		Map<String, CompiledSchema> tools = new LinkedHashMap<>();
		for (OutputSpec.Tool tool : spec.tools()) {
			tools.put(tool.name(), compile(tool, options, spec.constraints().repairMode(true), dialect, onCompiled));
		}
		return new OutputPlan(spec, dialect, answer, Collections.unmodifiableMap(tools));
	}

	/**
	 * Makes the processor for one sequence.
	 * @param maxTokens the most tokens that the sequence may add to its prompt
	 */
	public JsonSchemaLogitsProcessor newProcessor(OutputPlan plan, int[] prompt, int maxTokens,
			DecodingListener listener) {
		return new JsonSchemaLogitsProcessor(ReplyDecoder.forReply(plan, prompt, maxTokens, listener));
	}

	private CompiledSchema compile(OutputSpec.Tool tool, GrammarOptions options, RepairMode repairs,
			ModelDialect dialect, Consumer<Grammar> onCompiled) {
		options = dialect.callFormat().forArguments(options);
		try {
			CompiledSchema parameters = compile(tool.parameters(), options, repairs, dialect);
			if (!parameters.grammar().newMatcher().advance(Bytes.of('{'))) {
				throw new SchemaException(Kind.INVALID, "", "type", "a tool's parameters must allow an object");
			}
			parameters.cached().setName(tool.name());
			onCompiled.accept(parameters.grammar());
			return parameters;
		}
		catch (SchemaException ex) {
			throw new SchemaRefusedException(OutputPlan.subject(tool.name()), tool.parameters().param(), ex);
		}
		catch (GrammarException ex) {
			throw new SchemaRefusedException(OutputPlan.subject(tool.name()), tool.parameters().param(), ex);
		}
	}

	private CompiledSchema compile(OutputSpec.Schema schema, GrammarOptions options, RepairMode repairs,
			ModelDialect dialect) {
		CompiledSchema compiled = this.grammars.get(schema.json(), schema.grammar(), options, repairs, dialect);
		if (schema.strict()) {
			compiled.requireEnforced();
		}
		return compiled;
	}

}
