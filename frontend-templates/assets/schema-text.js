// Works on a schema as the text that was typed, since JSON.parse would round its numbers.
const WRAPPERS = ["response_format", "json_schema", "schema", "tools", "function", "parameters", "input_schema", "inputSchema", "outputSchema", "guided_json"];

/** The value of some JSON text, which JSON.stringify writes with the same numbers; or undefined. */
export function parseExactly(text) {
  try {
    return JSON.parse(text, (_, value, context) => (typeof value === "number" && context ? JSON.rawJSON(context.source) : value));
  } catch {
    return undefined;
  }
}

/** The schema inside a request, a response format or a tool; or null. */
export function unwrap(text) {
  const whole = parseExactly(text);
  let inner = whole;
  for (let member; (member = WRAPPERS.find((name) => inner?.[name] instanceof Object)); ) {
    inner = Array.isArray(inner[member]) ? inner[member][0] : inner[member];
  }
  return inner && inner !== whole ? JSON.stringify(inner, null, 2) : null;
}

/** Selects the place that an error's message names, and scrolls to it. */
export function showPlace(textarea, message) {
  const [, line, column] = message.match(/line (\d+), column (\d+)/) ?? [];
  if (!line) return;
  const text = textarea.value;
  const lines = text.split("\n");
  const at = [...lines.slice(0, line - 1), [...(lines[line - 1] ?? "")].slice(0, column - 1).join("")].join("\n").length;
  // Lines wrap, so only the text before the place tells how far down it is.
  textarea.value = text.slice(0, at);
  const height = textarea.scrollHeight;
  textarea.value = text;
  textarea.focus();
  textarea.setSelectionRange(at, at + 1);
  textarea.scrollTop = height > textarea.clientHeight ? height - textarea.clientHeight / 2 : 0;
}
