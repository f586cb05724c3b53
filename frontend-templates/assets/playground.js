// The playground is a client of the public API, so it shows what any client would get.
const byId = (id) => document.getElementById(id);
const root = byId("playground").dataset.root;
const SAMPLES = 3;

/** Strings among the children become text, never markup. */
function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

const notice = (tone, title, ...rest) => element("p", `notice ${tone}`, element("strong", "", title), " ", ...rest);
const pointer = (text) => element("code", "", text || "(root)");
const badge = (code) => element("span", `badge ${code}`, code.replaceAll("_", " "));

// The header tells the server that the admin's session is being used by the dashboard.
const OWN = { "HX-Request": "true" };

async function post(path, body) {
  const key = byId("api-key")?.value.trim();
  const response = await fetch(root + path, {
    method: "POST",
    headers: { "Content-Type": "application/json", ...OWN, ...(key && { Authorization: `Bearer ${key}` }) },
    body: JSON.stringify(body),
  });
  if (response.status === 401 && byId("logout")) {
    // Reloading the page would lose what has been typed.
    throw new Error("The session has ended. Log in again in another tab, then try again here.");
  }
  if (!response.ok) throw new Error((await response.json()).error.message);
  return response;
}

// The schema travels as the text that was typed, since JSON.parse would round its numbers.
const schema = () => byId("schema").value;
const settings = () => ({ model: byId("model").value, constraints: { whitespace: byId("whitespace").value || undefined } });
const check = async (more) => (await post("v1/schemas/check", { ...settings(), schema: schema(), ...more })).json();

async function compile() {
  const { relaxed, notes, samples } = await check({ samples: SAMPLES });
  const keywords = relaxed.map((one) => element("li", "", pointer(one.pointer), ` ${one.keyword}: ${one.reason}`));
  return [
    relaxed.length === 0
      ? notice("good", "Fully enforced.", "Every keyword holds token by token.")
      : notice("", "Partly enforced.", "These are left to the validator, and all else holds token by token:"),
    element("ul", "", ...keywords),
    ...(notes.length === 0 ? [] : [
      element("h3", "", "Notes"),
      element("ul", "", ...notes.map((note) => element("li", "", pointer(note.pointer), ` ${note.detail}`))),
    ]),
    element("h3", "", "Random walks through the masks"),
    ...samples.map((sample) => element("pre", "sample", sample)),
  ];
}

async function checkDocument() {
  // The grammar allows no whitespace around the root, which a paste often brings.
  const text = byId("document").value.trim();
  const { results: [result] } = await check({ texts: [text] });
  if (result.accepted) {
    return [result.valid
      ? notice("good", "Accepted.", "The grammar takes this, and it is valid.")
      : notice("error", "Invalid.", `The grammar takes this, but the validator does not. ${result.message}.`)];
  }
  const characters = [...text];
  const refused = characters[result.offset];
  return [
    notice("error", refused ? "Rejected" : "Unfinished", "at ", pointer(result.pointer), `: expected ${result.expected}. ${result.message}.`),
    element("pre", "", characters.slice(0, result.offset).join(""),
      element("mark", "", refused === "\n" ? "↵\n" : refused ?? " "), characters.slice(result.offset + 1).join("")),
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
  reply.replaceChildren();
  reply.hidden = true;
  const response = await post("v1/chat/completions", {
    ...settings(),
    messages: [{ role: "user", content: byId("prompt").value }],
    response_format: { type: "json_schema", json_schema: { name: "playground", schema: schema() } },
    max_tokens: byId("max-tokens").valueAsNumber,
    temperature: byId("temperature").valueAsNumber,
    stream: true,
  });
  const request = `admin/requests/${response.headers.get("x-request-id")}`;
  const link = Object.assign(element("a", "", "Inspect this request"), { href: root + request, target: "_blank" });
  byId("outcome").replaceChildren(element("p", "", link));
  byId("finish").onclick = () => fetch(`${root}${request}/finish`, { method: "POST", headers: OWN });
  byId("finish").hidden = reply.hidden = false;
  reply.classList.add("writing");
  try {
    const { finish_reason: reason, constraint_report: report } = await relay(response, reply);
    const events = report.events.map((event) => element("li", "", badge(event.type), pointer(event.pointer), ` ${event.detail}`));
    return [
      element("p", "", badge(report.valid ? "valid" : "invalid"), `finish_reason: ${reason} · ${report.forced_tokens} forced · `, link),
      element("ul", "", ...events),
    ];
  } finally {
    byId("finish").hidden = true;
    reply.classList.remove("writing");
  }
}

function wire(formId, resultId, work) {
  const form = byId(formId);
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    // Disabling the button would take the keyboard's focus away.
    if (form.ariaBusy === "true") return;
    form.ariaBusy = "true";
    byId(resultId).replaceChildren(element("p", "muted", "Working…"));
    try {
      byId(resultId).replaceChildren(...(await work()));
    } catch (failure) {
      byId(resultId).replaceChildren(element("p", "notice error", failure.message));
    } finally {
      form.ariaBusy = "false";
    }
  });
  form.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  });
}

wire("schema-form", "enforced", compile);
wire("document-form", "verdict", checkDocument);
wire("prompt-form", "outcome", run);
