// Copies a statement's samples. It imports nothing, since a statement in a team's repository holds it too.
if (frameElement) document.documentElement.classList.add("in-frame");

addEventListener("click", (event) => {
  const button = event.target.closest("button[data-copy]");
  if (!button) return;
  const pieces = [...button.closest(".listing").querySelectorAll(button.dataset.copy)];
  const copy = (copying) => {
    copying.clipboardData.setData("text/plain", pieces.map((piece) => piece.textContent).join(""));
    copying.preventDefault();
  };
  // `navigator.clipboard` is missing on a site without HTTPS. Safari copies only while something is selected.
  getSelection().selectAllChildren(button);
  addEventListener("copy", copy);
  const isCopied = document.execCommand("copy");
  removeEventListener("copy", copy);
  getSelection().removeAllRanges();
  button.classList.toggle("done", isCopied);
  setTimeout(() => button.classList.remove("done"), 1500);
});

// A team's own page may show a challenge a moment before the site has its pictures.
function askAgain(picture) {
  if (picture.matches?.(".statement img")) setTimeout(() => (picture.src = picture.getAttribute("src")), 3000);
}
addEventListener("error", (event) => askAgain(event.target), true);
for (const picture of document.images) if (picture.complete && !picture.naturalWidth) askAgain(picture);
