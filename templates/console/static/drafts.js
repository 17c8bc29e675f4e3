// What has been typed and ticked, and not yet sent. It is kept by the field's name, never by its
// position, and outlives a refresh, a reload and Back.

const address = new URL(location);
for (const name of ["only", "note"]) address.searchParams.delete(name);
const STORE = `drafts ${address.pathname}${address.search}`;
const FIELDS = "form[method=post] :is(textarea, select, input:not([type=hidden]))[name]";

const drafts = new Map(JSON.parse(sessionStorage.getItem(STORE)));
const store = () => sessionStorage.setItem(STORE, JSON.stringify([...drafts]));

const isTick = (field) => field.type === "checkbox";
const keyOf = (field) => [field.form.id, field.name, isTick(field) && field.value].join(" ");
const isAsStored = (field, text) => text === field.form.elements[`was-${field.name}`]?.value;

// A tick is for the content that was ticked, so it lapses when its item changes.
const tickOf = (field) => field.closest("[data-item]")?.dataset.item ?? "ticked";

export function remember(field) {
  if (!field.matches(FIELDS)) return;
  if (isAsStored(field, field.value)) drafts.delete(keyOf(field));
  else drafts.set(keyOf(field), isTick(field) ? field.checked && tickOf(field) : field.value);
  store();
}

export function forget(region) {
  for (const field of region.querySelectorAll(FIELDS)) drafts.delete(keyOf(field));
  store();
}

export function restore(page) {
  for (const field of page.querySelectorAll(FIELDS)) {
    const draft = drafts.get(keyOf(field));
    if (draft === undefined) continue;
    if (isTick(field)) {
      field.checked = draft === tickOf(field) && !field.disabled;
    } else {
      if (field.matches("input")) field.setAttribute("value", draft); // a morph goes by this
      field.value = draft;
    }
  }
}

// The text boxes that differ from what is stored.
export function edited(region) {
  const boxes = [...region.querySelectorAll("textarea:enabled")];
  return boxes.filter((box) => box.form.elements[`was-${box.name}`] && !isAsStored(box, box.value));
}
