// The page and the frame in it run this one script, and the policy allows no other to start by itself.
const source = document.currentScript.text;
// No policy covers WebRTC. A frame that a viewer makes has it again, but can run no script before this one.
for (const name of Object.getOwnPropertyNames(window)) if (/^(webkit|moz)?RTC/.test(name)) delete window[name];

if (location.href !== "about:srcdoc") awaitViewer();
else if (origin === "null") addEventListener("message", (event) => runViewer(event.data), { once: true });
