package dev.formwork.template;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Runs statements. */
final class Renderer {

	private final Text.Builder output = new Text.Builder();

	private Renderer() {
	}

	static Text render(List<Statement> body, Frame frame) {
		Renderer renderer = new Renderer();
		if (renderer.run(body, frame) != Flow.NEXT) {
			throw new TemplateException("'break' or 'continue' stands outside a loop");
		}
		return renderer.output.build();
	}

	private Flow run(List<Statement> body, Frame frame) {
		RenderBudget.enter();
		Flow flow = Flow.NEXT;
		for (int i = 0; i < body.size() && flow == Flow.NEXT; i++) {
			try {
				flow = run(body.get(i), frame);
			}
			catch (TemplateException ex) {
				throw ex.at(body.get(i).line());
			}
		}
		RenderBudget.leave();
		return flow;
	}

	private Flow run(Statement statement, Frame frame) {
		return switch (statement) {
			case Statement.Output print -> {
				this.output.append(Printer.print(Evaluator.evaluate(print.value(), frame)));
				yield Flow.NEXT;
			}
			case Statement.Assignment assignment -> {
				assign(assignment.target(), Evaluator.evaluate(assignment.value(), frame), frame);
				yield Flow.NEXT;
			}
			case Statement.Macro macro -> {
				RenderBudget.spendOnItems(1);
				frame.set(macro.name(), (Value.Function) (arguments) -> call(macro, arguments, frame));
				yield Flow.NEXT;
			}
			case Statement.If conditional -> choose(conditional, frame);
			case Statement.For loop -> loop(loop, frame);
			case Statement.Break _ -> Flow.BREAK;
			case Statement.Continue _ -> Flow.CONTINUE;
		};
	}

	private Flow choose(Statement.If conditional, Frame frame) {
		for (Statement.Branch branch : conditional.branches()) {
			if (Values.isTrue(Evaluator.evaluate(branch.condition(), frame))) {
				return run(branch.body(), frame);
			}
		}
		return Flow.NEXT;
	}

	private Flow loop(Statement.For loop, Frame frame) {
		List<Object> items = new ArrayList<>();
		Frame trial = new Frame(frame);
		for (Object item : Values.iterate(Evaluator.evaluate(loop.items(), frame))) {
			assign(loop.target(), item, trial);
			if (Values.isTrue(Evaluator.evaluate(loop.condition(), trial))) {
				items.add(item);
			}
		}
		for (int index = 0; index < items.size(); index++) {
			Frame turn = new Frame(frame);
			assign(loop.target(), items.get(index), turn);
			turn.set("loop", new Value.Loop(items, index));
			if (run(loop.body(), turn) == Flow.BREAK) {
				break;
			}
		}
		return items.isEmpty() ? run(loop.otherwise(), new Frame(frame)) : Flow.NEXT;
	}

	private static void assign(Expression target, Object value, Frame frame) {
		switch (target) {
			case Expression.Variable variable -> frame.set(variable.name(), value);
			case Expression.Attribute attribute -> {
				Object owner = Evaluator.evaluate(attribute.owner(), frame);
				if (!(owner instanceof Value.Namespace namespace)) {
					throw Values.mismatch("a namespace", owner);
				}
				namespace.attributes().put(Text.plain(attribute.name()), value);
			}
			case Expression.Sequence(List<Expression> targets, var _) -> {
				List<Object> values = Values.iterate(value);
				RenderBudget.spendOnItems(values.size());
				if (values.size() != targets.size()) {
					throw new TemplateException(
							"Expected %d values but found %d".formatted(targets.size(), values.size()));
				}
				for (int i = 0; i < targets.size(); i++) {
					assign(targets.get(i), values.get(i), frame);
				}
			}
			default -> throw new IllegalStateException("The parser let through the target " + target);
		}
	}

	private static Text call(Statement.Macro macro, CallArguments arguments, Frame definedIn) {
		Map<String, Expression> parameters = macro.parameters();
		if (arguments.positional().size() > parameters.size()
				|| !parameters.keySet().containsAll(arguments.named().keySet())) {
			throw new TemplateException("The macro '" + macro.name() + "' does not take these arguments");
		}
		Frame frame = new Frame(definedIn);
		int index = 0;
		for (Map.Entry<String, Expression> parameter : parameters.entrySet()) {
			String name = parameter.getKey();
			boolean given = index < arguments.positional().size() || arguments.named().containsKey(name);
			frame.set(name, given ? arguments.required(index, name) : Evaluator.evaluate(parameter.getValue(), frame));
			index++;
		}
		return render(macro.body(), frame);
	}

	private enum Flow {

		NEXT, BREAK, CONTINUE

	}

}
