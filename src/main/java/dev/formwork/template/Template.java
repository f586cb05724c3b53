package dev.formwork.template;

import java.time.LocalDateTime;
import java.util.List;
import java.util.Map;

import org.jspecify.annotations.Nullable;

/**
 * A parsed Jinja template. It is immutable, and safe for use by several threads.
 * <p>
 * The lexer cuts the source into tokens, two recursive-descent parsers build a tree of
 * statements and expressions, and rendering walks that tree. For example, <code>Hi {{
 * name | upper }}</code> becomes two output statements: a constant, and a filter applied
 * to a variable.
 */
public final class Template {

	private final List<Statement> body;

	private Template(List<Statement> body) {
		this.body = body;
	}

	/**
	 * Parses a template's source.
	 * @throws TemplateException if it is malformed
	 */
	public static Template parse(String source) {
		return new Template(new StatementParser(new TokenCursor(Lexer.scan(source))).parseTemplate());
	}

	/**
	 * Renders the template. Strings in the variables are data: they are never evaluated,
	 * and never become markup.
	 * @param variables made of maps, collections, strings, {@link Text}, numbers,
	 * booleans and nulls
	 * @param now what {@code strftime_now} prints
	 * @throws TemplateException if the template refuses the variables or fails on them
	 */
	public Text render(Map<String, ? extends @Nullable Object> variables, LocalDateTime now) {
		return RenderBudget.run(() -> {
			Frame frame = new Frame(Globals.frame(now));
			variables.forEach((name, value) -> frame.set(name, Values.fromJava(value)));
			return Renderer.render(this.body, frame);
		});
	}

}
