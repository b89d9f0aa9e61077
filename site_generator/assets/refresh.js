// Keeps the page up to date. While it has not changed, each request is answered by a short 304.
let shown;
setInterval(async () => {
  const response = await fetch(location.href, { cache: "no-cache" }).catch(() => null);
  const text = response?.ok && (await response.text());
  if (!text || text === shown) return;
  shown = text;
  const fresh = new DOMParser().parseFromString(text, "text/html").querySelector("main");
  const old = document.querySelector("main");
  if (fresh && !fresh.isEqualNode(old)) old.replaceWith(fresh);
}, 3000);
