// Keeps a page up to date, previews a question as it is typed, and selects in bulk.

const REFRESH_MS = 3000;
const POINTER_REST_MS = 4000;
const PREVIEW_DELAY_MS = 200;

const served = new Map([...document.querySelectorAll("[data-live]")].map((e) => [e.id, e.innerHTML]));
let pointerMovedAt = -Infinity;
let previewTimer;

async function load(options = {}) {
  const response = await fetch(location.href, { signal: AbortSignal.timeout(15000), ...options });
  if (!response.ok) throw new Error(response.statusText);
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

// Nothing moves under the pointer, and nothing typed, ticked, opened or selected is lost.
function inUse(region) {
  const selection = getSelection();
  return (
    (region.matches(":hover") && performance.now() - pointerMovedAt < POINTER_REST_MS) ||
    region.querySelector(":focus-visible, [data-edited], input:checked, details[open]") ||
    (!selection.isCollapsed && region.contains(selection.anchorNode))
  );
}

async function refresh() {
  if (!document.hidden) {
    const page = await load().catch(() => null);
    document.getElementById("offline").hidden = page !== null;
    for (const fresh of page?.querySelectorAll("[data-live]") ?? []) {
      const region = document.getElementById(fresh.id);
      if (fresh.innerHTML !== served.get(fresh.id) && !inUse(region)) {
        served.set(fresh.id, fresh.innerHTML);
        region.replaceChildren(...fresh.childNodes);
      }
    }
  }
  setTimeout(refresh, REFRESH_MS);
}

// The server words and measures the message, since each platform counts in its own way.
async function preview(field) {
  const typed = field.value;
  const body = new URLSearchParams([...new FormData(field.form), ["do", "preview"]]);
  const fresh = (await load({ method: "POST", body }).catch(() => null))?.getElementById("preview");
  if (fresh && field.value === typed) document.getElementById("preview").replaceWith(fresh);
}

addEventListener("pointermove", () => (pointerMovedAt = performance.now()));

addEventListener("input", ({ target }) => {
  if (target.matches("[data-select-all]")) {
    for (const box of target.form.querySelectorAll("[name=item]")) box.checked = target.checked;
  } else if (target.type !== "checkbox") {
    target.toggleAttribute("data-edited", target.value !== target.defaultValue);
    if (target.form.querySelector("#preview")) {
      clearTimeout(previewTimer);
      previewTimer = setTimeout(preview, PREVIEW_DELAY_MS, target);
    }
  }
});

setTimeout(refresh, REFRESH_MS);
