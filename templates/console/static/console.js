// Keeps a page up to date, and sends its forms without leaving it. The server draws every page, and
// Idiomorph changes only what differs, which keeps focus, selection and scroll.

import * as drafts from "./drafts.js";
import { holdStill } from "./lists.js";

const REFRESH_MS = 3000;
const PREVIEW_DELAY_MS = 200;
const READING_MS = 1000; // for which an item that changed under a click takes no other
const NOTE_MS = 20000;
const SIGNED_OUT = "askbot has restarted, or you have signed out.";

const byId = (id) => document.getElementById(id);
const formKey = () => document.querySelector("#sending [name=form_key]").value;
const ticks = () => [...document.querySelectorAll("[name=item]:enabled")];

let epoch = 0; // a page that was asked for in an earlier one is out of date
let lastTouched, resting, refreshTimer, noteTimer;
const busy = new Set(); // the forms and items whose click is on its way

async function load(body) {
  const options = body ? { method: "POST", body } : {};
  const response = await fetch(location.href, { signal: AbortSignal.timeout(15000), ...options });
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  return { response, page };
}

function show(page, { decided = [], withNews = false } = {}) {
  const news = withNews ? {} : holdStill(page, decided);
  const counts = Object.entries(news).flatMap(([kind, count]) => (count ? [`${count} ${kind}`] : []));
  byId("news").hidden = !counts.length;
  byId("news").textContent = `${counts.join(", ")}: ${news.new || news.changed ? "show" : "clear"}`;
  for (const button of page.getElementById(resting)?.querySelectorAll("button") ?? []) button.disabled = true;
  drafts.restore(page);

  const focused = document.activeElement;
  const around = focused.closest("[tabindex='-1']");
  const top = lastTouched?.getBoundingClientRect().top;
  Idiomorph.morph(byId("page"), page.getElementById("page"), {
    callbacks: {
      beforeNodeMorphed: (node) => !node.matches?.("[data-still]"),
      beforeAttributeUpdated: (name) => name !== "open",
    },
  });
  if (!withNews && lastTouched?.checkVisibility() && top > 0 && top < innerHeight) {
    scrollBy(0, lastTouched.getBoundingClientRect().top - top);
  }
  if (focused.disabled || !focused.isConnected) around?.focus({ preventScroll: true });
  showSelectAll();
}

function showSelectAll() {
  const box = byId("select-all");
  if (box) box.checked = ticks().length > 0 && ticks().every((tick) => tick.checked);
}

function showContact(response) {
  byId("offline").hidden = Boolean(response?.ok);
  byId("signed-out").hidden = response?.status !== 401;
}

function say({ note = "", refusal = "" }) {
  byId("note").textContent = note;
  byId("refusal").textContent = refusal;
  clearTimeout(noteTimer);
  if (note) noteTimer = setTimeout(say, NOTE_MS, {});
}

// Unsaved edits go along, so that the server can word each message as it would be sent.
async function refresh(options) {
  const began = ++epoch;
  refreshIn(REFRESH_MS + 15000);
  if (!document.hidden && !busy.size) {
    const fields = drafts.edited(document).flatMap((box) => [box, box.form.elements[`was-${box.name}`]]);
    const typed = [["do", "preview"], ["form_key", formKey()], ...fields.map((f) => [f.name, f.value])];
    let loaded = await load(fields.length && new URLSearchParams(typed)).catch(() => null);
    if (loaded?.response.status === 403) loaded = await load().catch(() => null); // for a new key
    if (began !== epoch) return;
    showContact(loaded?.response);
    if (loaded?.response.ok) show(loaded.page, options);
  }
  refreshIn(REFRESH_MS);
}

function refreshIn(delay) {
  clearTimeout(refreshTimer);
  refreshTimer = setTimeout(refresh, delay);
}

// The items that a button acts on: its own, or else those that are edited or ticked.
function itemsFor(button) {
  const ticked = () => button.form.querySelectorAll("[name=item]:checked");
  const fields = button.closest("[data-item]") ? [button] : button.value === "edit" ? drafts.edited(button.form) : ticked();
  return [...fields].map((field) => field.closest("[data-item]"));
}

async function submit(form, button) {
  const label = button.textContent.trim();
  const items = itemsFor(button);
  const body = new URLSearchParams(new FormData(form, button));
  body.set("form_key", formKey());
  const { response, page } = await load(body).catch(() => ({}));
  epoch++;
  if (!response) {
    showContact(null);
    return say({ refusal: `askbot did not answer, so “${label}” may not have been done. Check that it is running.` });
  }
  if (!page.getElementById("page")) {
    showContact(response);
    const cause = response.status === 401 ? SIGNED_OUT : page.querySelector("[role=alert]")?.textContent;
    const outcome = response.status < 500 ? "was not done" : "may not have been done";
    return say({ refusal: `“${label}” ${outcome}. ${cause ?? response.statusText}` });
  }
  const ticked = ticks().filter((tick) => tick.checked);
  if (response.ok) (form.querySelector("[data-item]") ? items : [form]).forEach(drafts.forget);
  if (response.redirected && !new URL(response.url).searchParams.has("note")) {
    form.inert = true;
    return location.assign(response.url);
  }
  const own = button.closest("[data-item]");
  const latest = own && page.getElementById(own.id);
  if (latest && latest.dataset.item !== own.dataset.item) {
    resting = own.id;
    setTimeout(() => ((resting = null), refreshIn(0)), READING_MS);
  }
  say({ note: page.getElementById("note").textContent, refusal: page.getElementById("refusal").textContent });
  showContact({ ok: true });
  show(page, { decided: items.map((item) => item.id) });
  if (response.ok && button.value === "edit") setTicks(ticked, true); // their own change keeps a tick
}

function setTicks(boxes, checked) {
  for (const box of boxes) {
    box.checked = checked;
    drafts.remember(box);
  }
  showSelectAll();
}

addEventListener("submit", async (event) => {
  const { target: form, submitter } = event;
  if (form.method !== "post") return;
  if (submitter.value === "sign-out") return sessionStorage.clear();
  event.preventDefault();
  const subject = submitter.closest("[data-item]") ?? form;
  if (busy.has(subject)) return;
  busy.add(subject);
  epoch++;
  byId("outcome").ariaBusy = true;
  try {
    await submit(form, submitter);
  } finally {
    busy.delete(subject);
    byId("outcome").ariaBusy = busy.size > 0;
    refreshIn(drafts.edited(document).length ? 0 : REFRESH_MS);
  }
});

addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (button && event.detail > 1) event.preventDefault(); // the second half of a double click
  else if (button?.id === "dismiss") say({});
  else if (button?.id === "news") {
    document.querySelector("main").focus({ preventScroll: true });
    refresh({ withNews: true });
  }
});

addEventListener("input", ({ target }) => {
  if (target.id === "select-all") return setTicks(ticks(), target.checked);
  drafts.remember(target);
  showSelectAll();
  if (target.form?.elements[`was-${target.name}`]) {
    epoch++;
    refreshIn(PREVIEW_DELAY_MS);
  }
});

for (const type of ["pointermove", "focusin", "input"]) addEventListener(type, ({ target }) => (lastTouched = target));
addEventListener("visibilitychange", () => refreshIn(0));
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

drafts.restore(document);
showSelectAll();
const chosenPost = document.querySelector("#stream [aria-current]");
if (chosenPost) byId("stream").scrollTop = chosenPost.offsetTop - byId("stream").clientHeight / 3;
refreshIn(drafts.edited(document).length ? 0 : REFRESH_MS);
