// The ranking's search and category filter. Both are kept in the address, so that a view can be shared.
import { PLAIN_LETTERS } from "./letters.js";
import { $ } from "./page.js";

// The desk's searches fold text in the same way, in pipeline/views/search.py.
function plain(text) {
  const letters = [...text.normalize("NFKD").toLowerCase().replace(/\p{M}/gu, "")];
  return letters.map((letter) => PLAIN_LETTERS[letter] ?? letter).join("").replace(/\s+/g, " ").trim();
}

const choices = new URLSearchParams(location.search);

// An address that was typed may spell a category in its own way.
function chosen(name) {
  const typed = choices.get(name) ?? "";
  const options = [...($(name).options ?? [])].map((option) => option.value);
  return options.includes(typed) ? typed : (options.find((option) => plain(option) === plain(typed)) ?? typed);
}

function filter() {
  if (!$("rows")) return;
  const [search, category] = ["search", "category"].map((name) => {
    if ($(name) && $(name).value !== chosen(name)) $(name).value = chosen(name);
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
