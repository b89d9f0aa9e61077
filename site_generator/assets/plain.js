// Folds text for a search, so that case and accents do not matter.
import { PLAIN_LETTERS } from "./letters.js";

// The desk's searches fold text in the same way, in pipeline/views/search.py.
export function plain(text) {
  const letters = [...text.normalize("NFKD").toLowerCase().replace(/\p{M}/gu, "")];
  return letters.map((letter) => PLAIN_LETTERS[letter] ?? letter).join("").replace(/\s+/g, " ").trim();
}
