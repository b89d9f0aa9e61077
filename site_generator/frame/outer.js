// Holds a challenge's viewer in a sandboxed frame. This page's policy is what keeps that frame from going elsewhere.
function hold(given) {
  const frame = document.createElement("iframe");
  frame.setAttribute("sandbox", "allow-scripts");
  frame.title = document.title;
  frame.srcdoc = `<!doctype html><meta charset="utf-8"><script>${source}<\/script>`;
  frame.addEventListener("load", () => frame.contentWindow.postMessage(given, "*"), { once: true });
  document.body.replaceChildren(frame);
}

function awaitViewer() {
  addEventListener("message", (event) => event.source === parent && hold(event.data));
  // A page that `dome match` writes has its match in it.
  addEventListener("DOMContentLoaded", () => {
    const own = document.getElementById("given");
    if (own) hold(JSON.parse(own.textContent));
  });
}
