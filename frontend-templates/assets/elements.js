// The pieces that scripts draw, as parts.html has them for the server's pages.
export const byId = (id) => document.getElementById(id);

/** Strings among the children become text, never markup. */
export function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

export const notice = (tone, title, ...rest) => element("p", `notice ${tone}`, element("strong", "", title), " ", ...rest);
export const badge = (code) => element("span", `badge ${code}`, code.replaceAll("_", " "));

export function pointer(text) {
  const segments = text.split("/").slice(1).flatMap((segment) => ["/", element("bdi", "", segment)]);
  return element("code", "pointer", ...(text ? segments : ["(root)"]));
}
