// Runs a viewer from files in memory, in a frame that can load nothing. Each relative address becomes a blob's.
const TYPES = {
  css: "text/css", js: "text/javascript", mjs: "text/javascript", json: "application/json",
  svg: "image/svg+xml", wasm: "application/wasm",
};
// In a style sheet and in a script: what comes before an address, and the address.
const LINKS = {
  "text/css": /(url\(\s*["']?|@import\s*["'])([^"')\s]+)/g,
  "text/javascript": /(\b(?:from|import)\s*\(?\s*["'])(\.\.?\/[^"']+)/g,
};
// No file is at this address. It only lets `URL` resolve the viewer's paths.
const TOP = "https://viewer.invalid/";
const files = new Map();
const addresses = new Map();

const bytesOf = (base64) => Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
const linked = (text, type, base) => text.replace(LINKS[type], (_, before, link) => before + addressOf(link, base));

// Returns the address of the blob that a link means, or the link itself if it names none of the files.
function addressOf(link, base = "") {
  const url = URL.parse(link, TOP + base);
  const path = url?.href.startsWith(TOP) && decodeURI(url.pathname.slice(1));
  if (!files.has(path)) return link;
  if (!addresses.has(path)) {
    addresses.set(path, link); // Files that import each other end here.
    const type = TYPES[path.split(".").pop()];
    const hasLinks = LINKS[type] && !path.startsWith("attachments/");
    const content = hasLinks ? linked(new TextDecoder().decode(files.get(path)), type, path) : files.get(path);
    addresses.set(path, URL.createObjectURL(new Blob([content], { type })));
  }
  return addresses.get(path) + url.hash;
}

// Makes the usual ways to load a file find the viewer's own.
function redirectRequests() {
  const [realFetch, realOpen, RealWorker] = [fetch, XMLHttpRequest.prototype.open, Worker];
  window.fetch = (link, options) => realFetch(link instanceof Request ? link : addressOf(link), options);
  XMLHttpRequest.prototype.open = function (method, link, ...rest) {
    realOpen.call(this, method, addressOf(link), ...rest);
  };
  window.Worker = class extends RealWorker {
    constructor(link, options) {
      super(addressOf(link), options);
    }
  };
  for (const { prototype } of [HTMLImageElement, HTMLMediaElement, HTMLScriptElement]) {
    const { get, set } = Object.getOwnPropertyDescriptor(prototype, "src");
    Object.defineProperty(prototype, "src", { get, set(link) { set.call(this, addressOf(link)); } });
  }
}

// Returns the viewer's page, with addresses that work here. Its scripts do not run by themselves.
function pageOf(html) {
  const page = new DOMParser().parseFromString(html, "text/html");
  // A hint such as `preconnect` is the one thing that no policy holds back.
  for (const other of page.querySelectorAll("link:not([rel=stylesheet]), iframe")) other.remove();
  for (const style of page.querySelectorAll("style")) style.textContent = linked(style.textContent, "text/css");
  for (const element of page.querySelectorAll("*")) {
    for (const attribute of [...element.attributes]) {
      if (attribute.name === "style") attribute.value = linked(attribute.value, "text/css");
      if (["src", "href", "poster"].includes(attribute.name)) attribute.value = addressOf(attribute.value);
    }
  }
  return document.adoptNode(page.documentElement);
}

// The policy lets only a script start a script, so each is made anew here.
function runScript(old) {
  const script = Object.assign(document.createElement("script"), { type: old.type });
  const own = () => new Blob([linked(old.text, "text/javascript")], { type: "text/javascript" });
  script.setAttribute("src", old.getAttribute("src") ?? URL.createObjectURL(own()));
  return new Promise((done) => {
    script.onload = script.onerror = done;
    old.replaceWith(script);
  });
}

async function runViewer({ viewer, match, attachments }) {
  for (const [path, base64] of Object.entries(viewer)) files.set(path, bytesOf(base64));
  for (const [name, data] of Object.entries(attachments)) {
    files.set(`attachments/${name}`, typeof data === "string" ? bytesOf(data) : data);
  }
  window.dome = { ...match, attachments: Object.keys(attachments) };
  redirectRequests();
  document.documentElement.replaceWith(pageOf(new TextDecoder().decode(files.get("index.html"))));
  for (const element of document.querySelectorAll("*")) {
    const handlers = [...element.attributes].filter(({ name }) => name.startsWith("on"));
    for (const { name, value } of handlers) element[name] = new Function("event", value);
  }
  const scripts = [...document.scripts].filter((script) => /^(|module|.*javascript)$/.test(script.type));
  const isLate = (script) => script.defer || script.type === "module";
  // As while a page loads, a library must wait for the two events, or it would start before the later scripts.
  Object.defineProperty(document, "readyState", { value: "loading", configurable: true });
  for (const script of scripts.sort((a, b) => isLate(a) - isLate(b))) await runScript(script);
  delete document.readyState;
  document.dispatchEvent(new Event("DOMContentLoaded", { bubbles: true }));
  dispatchEvent(new Event("load"));
}
