// Keeps a page that htmx redraws pleasant to use: nothing moves under a click or a
// selection, scrolled boxes and the focus stay put, and a hidden tab asks for nothing.
const pause = document.getElementById("pause");
const live = () => document.getElementById("live");
const isPoll = (event) => event.detail.requestConfig.elt.id === "live";
let paused = false;
let lost = false;
let pressing = false;
let restore = () => {};

function showState() {
  pause.hidden = !live()?.getAttribute("hx-trigger").includes("every");
  pause.textContent = paused ? "Paused" : lost ? "No connection" : "Live";
  pause.className = paused ? "paused" : lost ? "lost" : "";
}

function isInUse() {
  const selection = getSelection();
  return pressing || (!selection.isCollapsed && live().contains(selection.anchorNode));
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
});
pause.addEventListener("click", () => {
  paused = !paused;
  showState();
});

addEventListener("htmx:beforeRequest", (event) => {
  if (isPoll(event) && (paused || document.hidden)) event.preventDefault();
});
addEventListener("htmx:beforeSwap", (event) => {
  if (!isPoll(event)) return;
  event.detail.shouldSwap &&= !isInUse();
  restore = remember();
});
addEventListener("htmx:afterSwap", (event) => {
  if (isPoll(event)) restore();
  showState();
});
addEventListener("htmx:afterRequest", (event) => {
  lost = !event.detail.successful;
  if (!isPoll(event)) {
    // Whoever ends a request wants to see the result.
    paused = false;
    getSelection().removeAllRanges();
    htmx.trigger(live(), "refresh");
  }
  showState();
});

for (const box of document.querySelectorAll(".writing[data-follow]")) box.scrollTop = box.scrollHeight;
showState();
