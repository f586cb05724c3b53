// Keeps a page that htmx redraws pleasant to use: nothing moves under a click or a
// selection, scrolled boxes and the focus stay put, and a hidden tab is not redrawn.
import { saveDraft } from "./draft.js";

const trouble = document.getElementById("trouble");
const pause = document.getElementById("pause");
const live = () => document.getElementById("live");
const isPoll = (event) => event.detail.requestConfig.elt.id === "live";
let paused = false;
let lost = false;
let pressing = false;
let restore = () => {};

function showState() {
  pause.hidden = !live()?.getAttribute("hx-trigger").includes("every");
  pause.textContent = paused ? "Paused" : lost ? "No connection" : hasSelection() ? "Paused by selection" : "Live";
  pause.className = lost && !paused ? "lost" : paused || hasSelection() ? "paused" : "";
}

function hasSelection() {
  const selection = getSelection();
  return !selection.isCollapsed && Boolean(live()?.contains(selection.anchorNode));
}

/** Returns a function that puts the scroll positions and the focus back. */
function remember() {
  const boxes = [...live().querySelectorAll("[data-follow], [data-keep-scroll]")].map((box) => {
    const atEnd = box.scrollTop + box.clientHeight >= box.scrollHeight - 8;
    return [box.id, atEnd && "follow" in box.dataset ? Number.MAX_SAFE_INTEGER : box.scrollTop];
  });
  // htmx restores the focus only to an element with an id.
  const focused = document.activeElement.id ? null : document.activeElement.getAttribute("href");
  const alike = () => [...(live()?.querySelectorAll("a") ?? [])].filter((link) => link.getAttribute("href") === focused);
  const index = alike().indexOf(document.activeElement);
  return () => {
    for (const [id, top] of boxes) {
      const box = document.getElementById(id);
      box?.scrollTo(0, Math.min(top, box.scrollHeight));
    }
    alike()[index]?.focus({ preventScroll: true });
  };
}

async function copy(button) {
  const source = document.getElementById(button.dataset.copy);
  try {
    await navigator.clipboard.writeText(source.textContent);
    const label = (button.dataset.label ??= button.textContent);
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = label), 1500);
  } catch {
    // Pages that are not served from localhost or over TLS have no clipboard.
    source.closest("details").open = true;
    source.scrollIntoView();
    getSelection().selectAllChildren(source);
  }
}

addEventListener("pointerdown", () => (pressing = true));
for (const release of ["pointerup", "pointercancel", "contextmenu", "blur"]) {
  addEventListener(release, () => (pressing = false));
}
addEventListener("click", (event) => {
  if (event.target.dataset?.copy) copy(event.target);
  const { open, syntax, playground } = event.target.dataset ?? {};
  if (open) {
    saveDraft({ syntax, schema: document.getElementById(open).textContent });
    location = playground;
  }
});
document.addEventListener("selectionchange", showState);
pause.addEventListener("click", () => {
  paused = !paused;
  showState();
});

addEventListener("htmx:beforeRequest", (event) => {
  if (isPoll(event) && (paused || document.hidden)) event.preventDefault();
});
addEventListener("htmx:beforeSwap", (event) => {
  if (!isPoll(event)) return;
  event.detail.shouldSwap &&= !pressing && !hasSelection();
  restore = remember();
});
addEventListener("htmx:afterSwap", (event) => {
  if (isPoll(event)) restore();
  showState();
});
addEventListener("htmx:afterRequest", (event) => {
  const { successful, xhr, requestConfig } = event.detail;
  lost = !successful;
  if (requestConfig.verb === "post") {
    trouble.hidden = Boolean(successful);
    trouble.textContent = xhr.status ? `That was not done: the server answered ${xhr.status}.` : "That may not have been done: the server cannot be reached.";
    // Whoever ends a request wants to see the result.
    paused = false;
    getSelection().removeAllRanges();
    if (live()) htmx.trigger(live(), "refresh");
  }
  showState();
});

for (const box of document.querySelectorAll(".writing[data-follow]")) box.scrollTop = box.scrollHeight;
showState();
