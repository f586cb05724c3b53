// Writes a chat request as code that sends it.
export function asCurl(server, body, needsKey) {
  const key = needsKey ? ['-H "Authorization: Bearer $OPENAI_API_KEY"'] : [];
  const data = `--data-binary @- <<'JSON'\n${JSON.stringify(body, null, 2)}\nJSON\n`;
  return [`curl '${server}v1/chat/completions'`, ...key, "-H 'Content-Type: application/json'", data].join(" \\\n  ");
}

/** JSON's strings and numbers are also Python's. */
function python(value, indent) {
  if (value === null || typeof value === "boolean") return { null: "None", true: "True", false: "False" }[value];
  if (typeof value !== "object" || JSON.isRawJSON?.(value)) return JSON.stringify(value);
  const inner = `${indent}    `;
  const [open, close] = Array.isArray(value) ? "[]" : "{}";
  const parts = Object.entries(value).map(([key, member]) => (Array.isArray(value) ? "" : `${JSON.stringify(key)}: `) + python(member, inner));
  const oneLine = parts.join(", ");
  return oneLine.length < 70 && !oneLine.includes("\n") ? open + oneLine + close : `${open}\n${parts.map((part) => `${inner}${part},\n`).join("")}${indent}${close}`;
}

export function asPython(server, body, needsKey) {
  const { model, messages, max_tokens, temperature, response_format, ...extra_body } = body;
  const known = { model, messages, max_tokens, temperature, ...(response_format && { response_format }), extra_body };
  return [
    "from openai import OpenAI\n",
    `client = OpenAI(base_url="${server}v1"${needsKey ? ")  # The key is in OPENAI_API_KEY." : ', api_key="none")'}`,
    "reply = client.chat.completions.create(",
    ...Object.entries(known).map(([name, value]) => `    ${name}=${python(value, "    ")},`),
    ")",
    "print(reply.choices[0].message.content)",
    "print(reply.choices[0].constraint_report)\n",
  ].join("\n");
}
