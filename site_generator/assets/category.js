// Finds the category that an address asks for, whatever its case and accents, and says so if there is none.
import { $ } from "./page.js";
import { plain } from "./plain.js";

// Returns its name as the rows have it, or "" for all teams.
export function findCategory(asked) {
  const names = [...$("rows").rows].map((row) => row.dataset.category).filter(Boolean);
  const found = names.includes(asked) ? asked : names.find((name) => plain(name) === plain(asked));
  const note = $("no-category");
  if (note) {
    note.hidden = Boolean(found || !plain(asked));
    note.textContent = note.dataset.text.replace("{name}", () => asked.slice(0, 60));
  }
  return found ?? "";
}
