// Offers the files of a match, and shows the match in its challenge's own viewer if there is one.
import { $, here } from "./page.js";

// Returns a file's content, or null if it is gone. The site holds it compressed, so no browser takes it for a page.
export function read({ id }) {
  const unpack = (response) => new Response(response.body.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
  return fetch(new URL(`replays/${id}.bin`, here)).then(unpack).catch(() => null);
}

function sayGone() {
  $("about").textContent = $("about").dataset.gone;
}

async function save(file) {
  const content = await read(file);
  if (!content) return sayGone();
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: file.name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

async function showInViewer(holder, { attachments: files, ...match }) {
  const frame = Object.assign(document.createElement("iframe"), { title: holder.dataset.title, src: holder.dataset.frame });
  frame.setAttribute("sandbox", "allow-scripts");
  const loaded = new Promise((done) => frame.addEventListener("load", done));
  holder.replaceChildren(frame);
  const fetched = fetch(new URL("viewer.json", here)).then((response) => response.json());
  const [viewer, contents] = await Promise.all([fetched, Promise.all(files.map(read)), loaded]);
  if (contents.includes(null)) return frame.remove(), sayGone();
  const attachments = Object.fromEntries(files.map(({ name }, index) => [name, contents[index]]));
  frame.contentWindow?.postMessage({ viewer, match, attachments }, "*");
}

// `match` is a replay's JSON, or nothing to clear the page.
export function showAttachments(match) {
  $("attachments").hidden = !match?.attachments.length;
  $("attachments").lastElementChild.replaceChildren(...(match?.attachments ?? []).flatMap((file) => [
    Object.assign(document.createElement("button"), { textContent: file.name, onclick: () => save(file) }), " ",
  ]));
  $("own-viewer")?.replaceChildren();
  if (match && $("own-viewer")) showInViewer($("own-viewer"), match);
}
