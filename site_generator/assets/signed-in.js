// Keeps a signed-in page up to date. The server says how long to wait each time, which grows with its load.
import { showCountdown, showOutage, takeTime } from "./countdown.js";
import { $, here, leave, morph } from "./page.js";

const FIRST_MS = 1000;
const RETRY_MS = 4000;

const { seal, look } = $("sign-out")?.dataset ?? {};
const isStill = document.documentElement.matches(".still");
const parts = isStill ? ["#clock", "#notices"] : ["#clock", "#notices", "main"];
let version = "";
let failures = 0;

// Browsers keep the top of the view still, but new rows below that would push away the field that is being typed in.
function keepingFocusStill(change) {
  const field = document.activeElement.closest("form[method=post]") && document.activeElement;
  const top = field?.getBoundingClientRect().top;
  change();
  if (field?.isConnected && top > 0 && top < innerHeight) scrollBy(0, field.getBoundingClientRect().top - top);
}

// Brings the page up to date, and returns the milliseconds until it should be asked for again.
async function refresh() {
  const held = [...document.querySelectorAll("[data-version]")].map((part) => part.dataset.version);
  const headers = { "X-Seal": seal, "X-Version": version, "X-Held": held.join(" ") };
  const response = await fetch(here + location.search, { headers, signal: AbortSignal.timeout(20000) });
  if (response.status === 401) leave();
  if (!response.ok && response.status !== 404) throw new Error(response.statusText);
  takeTime(response);
  // A 404 is a page too: it takes the place of one whose team or challenge has been taken out.
  if (response.status !== 204) {
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
    if (fresh.getElementById("sign-out").dataset.look !== look && !isStill && !document.querySelector("form[data-keep]")) location.reload();
    keepingFocusStill(() => {
      for (const part of parts) morph(document.querySelector(part), fresh.querySelector(part));
    });
    if (document.title !== fresh.title && !isStill) document.title = fresh.title;
    showCountdown();
    dispatchEvent(new Event("refreshed"));
  }
  version = response.headers.get("X-Version") ?? "";
  return 1000 * response.headers.get("X-Wait") || RETRY_MS;
}

async function run() {
  for (let wait = FIRST_MS; ; ) {
    await new Promise((resume) => setTimeout(resume, wait));
    if (document.hidden) await new Promise((resume) => document.addEventListener("visibilitychange", resume, { once: true }));
    try {
      wait = await refresh();
      failures = 0;
    } catch {
      wait = RETRY_MS;
      failures += 1;
    }
    showOutage(failures >= 2);
  }
}

// A form that holds typed text stays, even if the fresh page no longer has it.
addEventListener("input", ({ target: { form } }) => {
  const fields = [...(form?.querySelectorAll("textarea, input:not([type=hidden])") ?? [])];
  form?.toggleAttribute("data-keep", fields.some((field) => field.value !== field.defaultValue));
});
// A browser may keep a whole page for its back button, whatever the headers say.
addEventListener("pageshow", (event) => event.persisted && leave());
// Only a browser with no session is shown the form. Its other tabs need not wait for their turn to learn that.
const tabs = new BroadcastChannel(new URL(document.documentElement.dataset.root, here).href);
if (seal) tabs.onmessage = leave;
if ($("sign-in")) tabs.postMessage("signed out");
showCountdown();
setInterval(showCountdown, 250);
// A page with no session, such as the form, follows the public clock. One with a token must not reload for a new theme.
if (seal) run();
else if (!$("token")) import("./live.js");
