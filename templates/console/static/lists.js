// Lists hold still. A `data-list` keeps the items that the reader has, in their places, until the
// reader asks for the news. An item's `data-item` is the digest of its content, or is empty if it
// may be updated in place.

const itemsOf = (list) => [...list.querySelectorAll(":scope > [data-item]")];

// Edit `fresh`, a page that is about to be shown. The items whose ids are in `decided` have just
// been acted on, and so show their new content at once. Returns the news that is held back.
export function holdStill(fresh, decided) {
  const news = { new: 0, changed: 0, finished: 0 };
  for (const list of fresh.querySelectorAll("[data-list]")) {
    const shown = document.getElementById(list.id);
    if (!(shown?.closest("form") ?? shown)?.querySelector("[data-item]")) continue; // nothing can move
    const arriving = new Map(itemsOf(list).map((item) => [item.id, item]));
    const items = itemsOf(shown);
    const lastListed = items.findLastIndex((item) => arriving.has(item.id));
    const kept = items.map((item, place) => {
      const latest = arriving.get(item.id);
      const wasDecided = decided.includes(item.id);
      arriving.delete(item.id);
      if (latest && (wasDecided || ["", latest.dataset.item].includes(item.dataset.item))) return latest;
      const copy = item.cloneNode(true);
      const onNextPage = "more" in list.dataset && place > lastListed && !wasDecided;
      if (latest) {
        copy.dataset.stale = "Changed";
        news.changed++;
      } else if (!onNextPage || "finished" in item.dataset) {
        finish(copy, wasDecided ? "Done" : list.dataset.list);
        news.finished++;
      }
      return copy;
    });
    news.new += arriving.size;
    list.replaceChildren(...kept);
  }
  return news;
}

function finish(item, label) {
  if ("finished" in item.dataset) return;
  Object.assign(item.dataset, { stale: label, finished: "" });
  for (const control of item.querySelectorAll("button, input, select, textarea")) control.disabled = true;
  for (const link of item.querySelectorAll("a.button")) link.removeAttribute("href");
}
