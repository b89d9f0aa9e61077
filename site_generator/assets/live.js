// Keeps the page up to date. It asks for the pulse, a small file that is rewritten whenever any page is.
import { millisecondsLeft, showOutage, takeTime } from "./countdown.js";
import { $, gliding, here, leave, morph } from "./page.js";

const PULSE_MS = 1000;
// A mirror may get the pulse before the page, so the page is asked for now and then in any case.
const PAGE_MS = 15000;
// The server is quiet when it has not answered for this long, or when a deadline has passed and nothing follows.
const SILENT_MS = 8000;
const OVERDUE_MS = 30000;

const html = document.documentElement;
const root = new URL(html.dataset.root || ".", here);
const versions = new Map();
let failingSince = null;
let lastBeat = 0;
let pageAsked = 0;
let theme;
let lastPulse;

// Returns the document at `url`, or nothing while it is the one seen before. The browser makes the request conditional.
async function changed(url) {
  const response = await fetch(url, { cache: "no-cache", signal: AbortSignal.timeout(url === here ? 60000 : 6000) });
  // The jury's session has ended.
  if (response.status === 401) leave();
  // The page's team or challenge has been taken out. It is still asked for, since that may be undone.
  const isGone = response.status === 404 && url === here;
  if (!response.ok && !isGone) throw new Error(response.statusText);
  takeTime(response);
  const text = isGone ? `<main>${lastPulse.getElementById("gone")?.innerHTML ?? ""}</main>` : await response.text();
  const version = [response.headers.get("ETag"), response.headers.get("Last-Modified"), text].join();
  if (versions.get(url) === version) return null;
  versions.set(url, version);
  return new DOMParser().parseFromString(text, "text/html");
}

// A page does not name the round of its figures, or each round would rewrite it. It has a blank for the pulse's words.
function nameRound(main) {
  const words = lastPulse.getElementById("as-of")?.textContent;
  if (words) for (const blank of main.querySelectorAll(".as-of")) blank.textContent = words;
}

async function refreshPage() {
  pageAsked = Date.now();
  const main = (await changed(here))?.querySelector("main");
  nameRound(main ?? document);
  if (!main) return;
  gliding(() => {
    morph(document.querySelector("main"), main);
    dispatchEvent(new Event("refreshed"));
  });
}

async function restyle() {
  const files = [...document.querySelectorAll("link[href], img")].map((each) => new URL(each.getAttribute("href") ?? each.getAttribute("src"), here));
  await Promise.all(files.map((url) => fetch(url, { cache: "reload" })));
  location.reload();
}

async function beat() {
  const began = Date.now();
  try {
    const pulse = await changed(new URL("pulse.html", root).href);
    failingSince = null;
    if (pulse) {
      const current = pulse.getElementById("clock").dataset.theme;
      if (current !== (theme ??= current)) return await restyle();
      lastPulse = pulse;
      // The pulse's links start from the site's root.
      for (const link of pulse.querySelectorAll("#notices a[href]")) link.href = new URL(link.getAttribute("href"), root);
      // The reveal must not give away its ending, nor be interrupted.
      for (const id of html.matches(".reveal") ? ["jury-view"] : ["jury-view", "clock", "notices"]) if ($(id)) morph($(id), pulse.getElementById(id));
      tick();
    }
    if (!html.matches(".still") && (pulse || began - pageAsked > PAGE_MS)) await refreshPage().catch(() => null);
  } catch {
    failingSince ??= began;
  }
}

function tick() {
  const isSilent = failingSince !== null && Date.now() - failingSince > SILENT_MS;
  // A tab that has just been woken has not asked yet.
  showOutage(isSilent || (millisecondsLeft() < -OVERDUE_MS && Date.now() - lastBeat < SILENT_MS));
}

async function run() {
  for (;;) {
    const pause = new Promise((resume) => setTimeout(resume, PULSE_MS));
    if (!document.hidden) {
      await beat();
      lastBeat = Date.now();
    }
    await pause;
  }
}

// A framed statement is as tall as its text.
if (frameElement) new ResizeObserver(() => (frameElement.style.height = `${html.offsetHeight + 1}px`)).observe(html);
tick();
setInterval(tick, 250);
run();
