// The playground is a client of the public API, so it shows what any client would get.
import { readDraft, saveDraft } from "./draft.js";
import { badge, byId, element, notice, pointer } from "./elements.js";
import { parseExactly, showPlace, unwrap } from "./schema-text.js";
import { asCurl, asPython } from "./snippets.js";

const { root, needsKey } = byId("playground").dataset;
const inputs = [...byId("playground").querySelectorAll("textarea, select, input:not(#api-key)")];
const SAMPLES = 3;
const EXAMPLES = {
  schema: byId("schema").defaultValue,
  gbnf: 'root ::= name " was born in " year "."\nname ::= [A-Z] [a-z]+ (" " name)?\nyear ::= [0-9]{4}',
  lark: 'start: NAME " was born in " YEAR "."\nNAME: /[A-Z][a-z]+( [A-Z][a-z]+)*/\nYEAR: /[0-9]{4}/',
  regex: "[A-Z][a-z]+( [A-Z][a-z]+)*, [0-9]{4}",
};

// The header tells the server that the admin's session is being used by the dashboard.
const OWN = { "HX-Request": "true" };

async function post(path, body) {
  const key = byId("api-key")?.value.trim();
  const response = await fetch(root + path, {
    method: "POST",
    headers: { "Content-Type": "application/json", ...OWN, ...(key && { Authorization: `Bearer ${key}` }) },
    body: JSON.stringify(body),
  }).catch(() => Promise.reject(new Error("The server cannot be reached.")));
  if (response.status === 401 && byId("logout")) throw new Error("The session has ended. What you have typed is kept.");
  if (response.ok) return response;
  const { error } = await response.json();
  if (/^(schema|grammar)_/.test(error.code)) showPlace(byId("schema"), error.message);
  throw new Error(error.message);
}

function constraints() {
  const set = inputs.filter((input) => byId("constraints").contains(input) && input.value);
  return Object.fromEntries(set.map((input) => [input.id, input.type === "number" ? input.valueAsNumber : { true: true, false: false }[input.value] ?? input.value]));
}

const syntax = () => byId("syntax").value;
const source = () => byId("schema").value;
const settings = () => ({ model: byId("model").value, constraints: constraints() });

async function check(more) {
  const [route, held] = syntax() === "schema" ? ["schemas", { schema: source() }] : ["grammars", { grammar: source(), syntax: syntax() }];
  return (await post(`v1/${route}/check`, { ...settings(), ...held, ...more })).json();
}

/** @param schema as text, for the server to find its mistakes in, or parsed */
function chatRequest(schema) {
  const format = { response_format: { type: "json_schema", json_schema: { name: "answer", schema } } };
  return {
    ...settings(),
    messages: [{ role: "user", content: byId("prompt").value }],
    max_tokens: byId("max-tokens").valueAsNumber,
    temperature: byId("temperature").valueAsNumber,
    ...({ schema: format, regex: { guided_regex: source() } }[syntax()] ?? { grammar: source() }),
  };
}

/** A button, if one of the server's messages says that the schema is a wrapper. */
function offerToUnwrap(messages) {
  const inner = messages.some((message) => message.includes("is a wrapper")) && unwrap(source());
  if (!inner) return [];
  const offer = Object.assign(element("button", "unwrap", "Use the schema inside it"), { type: "button" });
  offer.onclick = () => {
    byId("schema").value = inner;
    changed(byId("schema"));
    byId("schema-form").requestSubmit();
  };
  return [offer];
}

const listOfNotes = (notes) => [
  element("ul", "", ...notes.map((note) => element("li", "", pointer(note.pointer), ` ${note.detail}`))),
  ...offerToUnwrap(notes.map((note) => note.detail)),
];

function enforcement({ relaxed, notes }) {
  if (notes.some((note) => note.detail.startsWith("This constrains nothing"))) return notice("error", "Nothing is enforced.", "Any document is accepted.");
  if (relaxed.length > 0) return notice("", "Partly enforced.", "These are left to the validator, and all else holds token by token:");
  if (notes.length > 0) return notice("", "Enforced, but perhaps not as you meant.", "Read the notes:");
  return notice("good", "Fully enforced.", "All of it holds token by token.");
}

async function compile() {
  const checked = await check({ samples: SAMPLES });
  return [
    enforcement(checked),
    element("ul", "", ...checked.relaxed.map((one) => element("li", "", pointer(one.pointer), ` ${one.keyword}: ${one.reason}`))),
    ...listOfNotes(checked.notes),
    element("h3", "", "Random samples"),
    ...checked.samples.map((sample) => element("pre", "sample", sample)),
  ];
}

async function checkDocument() {
  // A schema allows no whitespace around the root, which a paste often brings.
  const text = syntax() === "schema" ? byId("document").value.trim() : byId("document").value;
  const { results: [result], notes } = await check({ texts: [text] });
  if (result.accepted && !result.valid) return [notice("error", "Invalid.", `The masks allow this, but the validator does not. ${result.message}.`)];
  if (result.accepted) {
    return [notes.length === 0 ? notice("good", "Accepted.", "It is valid, and a model may write it.") : notice("", "Accepted,", "but read the notes:"), ...listOfNotes(notes)];
  }
  const characters = [...text];
  const refused = characters[result.offset];
  const place = result.pointer === undefined ? [] : ["at ", pointer(result.pointer), ": "];
  const control = Object.assign(element("button", "", "Change the constraints"), { id: "to-constraints", type: "button" });
  control.onclick = () => Object.assign(byId("constraints"), { open: true }).querySelector("select").focus();
  return [
    notice(result.valid ? "" : "error", result.valid ? "Not written" : refused ? "Rejected" : "Unfinished", ...place, `${result.message}.`),
    element("pre", "", characters.slice(0, result.offset).join(""),
      element("mark", "", refused === "\n" ? "↵\n" : refused ?? " "), characters.slice(result.offset + 1).join("")),
    ...(result.valid ? [control] : []),
  ];
}

async function* chunks(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let pending = "";
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    const lines = (pending + read.value).split("\n");
    pending = lines.pop();
    yield* lines.filter((line) => line.startsWith("data: {")).map((line) => JSON.parse(line.slice("data: ".length)));
  }
}

async function relay(response, reply) {
  for await (const chunk of chunks(response)) {
    if (chunk.error) throw new Error(chunk.error.message);
    const [choice] = chunk.choices;
    if (choice.delta.content) {
      reply.append(element("span", "", choice.delta.content));
      reply.scrollTop = reply.scrollHeight;
    }
    if (choice.finish_reason) return choice;
  }
  throw new Error("The stream ended before the reply did.");
}

async function run() {
  const reply = byId("reply");
  clearReply();
  const response = await post("v1/chat/completions", { ...chatRequest(source()), stream: true });
  const request = `admin/requests/${response.headers.get("x-request-id")}`;
  const link = Object.assign(element("a", "", "Inspect this request"), { href: root + request, target: "_blank" });
  byId("outcome").replaceChildren(element("p", "", link));
  byId("finish").onclick = () => htmx.ajax("POST", `${root}${request}/finish`, { source: "#finish", swap: "none" });
  byId("finish").hidden = reply.hidden = false;
  reply.classList.add("writing");
  try {
    const { finish_reason: reason, constraint_report: report } = await relay(response, reply);
    const events = report.events.map((event) => element("li", "", badge(event.type), pointer(event.pointer), ` ${event.detail}`));
    htmx.ajax("GET", `${root}${request}/fields`, { source: "#review", target: "#review", swap: "innerHTML" });
    return [
      element("p", "", badge(report.valid ? "valid" : "invalid"), `finish_reason: ${reason} · ${report.forced_tokens} forced · `, link),
      element("ul", "", ...events),
    ];
  } finally {
    byId("finish").hidden = true;
    reply.classList.remove("writing");
  }
}

function clearReply() {
  byId("reply").replaceChildren();
  byId("review").replaceChildren();
  byId("reply").hidden = true;
}

/** Counts the edits that concern each form, so that an answer to an earlier text is not shown. */
const edits = new Map();

function wire(formId, resultId, work) {
  const form = byId(formId);
  edits.set(form, 0);
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    // Disabling the button would take the keyboard's focus away.
    if (form.ariaBusy === "true") return;
    form.ariaBusy = "true";
    const edit = edits.get(form);
    byId(resultId).replaceChildren(element("p", "muted", "Working…"));
    const result = await work().catch((failure) => [element("p", "notice error", failure.message), ...offerToUnwrap([failure.message])]);
    byId(resultId).replaceChildren(...(edit === edits.get(form) || formId === "prompt-form" ? result : []));
    form.ariaBusy = "false";
  });
  form.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  });
}

function showRequest() {
  const body = chatRequest(parseExactly(source()) ?? source());
  const server = new URL(root, location).href;
  byId("curl").textContent = asCurl(server, body, needsKey === "true");
  byId("python").textContent = asPython(server, body, needsKey === "true");
  byId("changed").textContent = Object.entries(body.constraints).map(([member, value]) => `${member}: ${value}`).join(" · ");
}

/** Only the document and the prompt concern just their own forms. A reply that is being written stays. */
function changed(input) {
  if (input.id === "syntax" && Object.values(EXAMPLES).includes(source())) byId("schema").value = EXAMPLES[syntax()];
  const own = input.closest("#document-form, #prompt-form");
  for (const form of own ? [own] : edits.keys()) {
    edits.set(form, edits.get(form) + 1);
    if (form.ariaBusy === "true") continue;
    form.querySelector(".result").replaceChildren();
    if (form.id === "prompt-form") clearReply();
  }
  showRequest();
  saveDraft(Object.fromEntries(inputs.map((one) => [one.id, one.value])));
}

const draft = readDraft();
for (const input of inputs) {
  const offered = !input.options || [...input.options].some((option) => option.value === draft[input.id]);
  if (input.id in draft && offered) input.value = draft[input.id];
  input.addEventListener(input.options ? "change" : "input", () => changed(input));
}
wire("schema-form", "enforced", compile);
wire("document-form", "verdict", checkDocument);
wire("prompt-form", "outcome", run);
showRequest();
