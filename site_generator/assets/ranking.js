// The ranking's search and category filter. Both are kept in the address, so that a view can be shared.
import { findCategory } from "./category.js";
import { $ } from "./page.js";
import { plain } from "./plain.js";

const choices = new URLSearchParams(location.search);

function filter() {
  if (!$("rows")) return;
  const search = choices.get("search") ?? "";
  const category = findCategory(choices.get("category") ?? "");
  for (const [name, value] of Object.entries({ search, category })) if ($(name) && $(name).value !== value) $(name).value = value;
  const rows = [...$("rows").rows];
  for (const row of rows) {
    const isFound = !search || plain(row.querySelector("bdi").textContent).includes(plain(search));
    row.hidden = !isFound || (category !== "" && row.dataset.category !== category);
  }
  $("nobody").hidden = rows.some((row) => !row.hidden);
}

addEventListener("input", ({ target }) => {
  if (!target.closest("#filters")) return;
  if (target.value) choices.set(target.id, target.value);
  else choices.delete(target.id);
  history.replaceState(null, "", choices.size ? `?${choices}` : location.pathname);
  filter();
});
addEventListener("refreshed", filter);
filter();
