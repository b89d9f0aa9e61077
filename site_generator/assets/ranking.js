// The ranking's search and category filter. Both are kept in the address, so that a view can be shared.
import { $ } from "./page.js";

const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().trim();
const choices = new URLSearchParams(location.search);

function filter() {
  if (!$("rows")) return;
  const [search, category] = ["search", "category"].map((name) => {
    if ($(name) && $(name).value !== (choices.get(name) ?? "")) $(name).value = choices.get(name) ?? "";
    return $(name)?.value ?? "";
  });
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
