// A click is lost if its element is replaced or moved while the pointer is down. So whatever comes
// from the server waits for `pressEnded` before it is drawn.

let pressEnded = Promise.resolve();

addEventListener("pointerdown", ({ button, target }) => {
  // Menus and scroll bars are left out, as the page may never hear that they were let go.
  if (button !== 0 || !target.closest("a, button, summary, [tabindex='0']")) return;
  const listening = new AbortController();
  const { signal } = listening;
  pressEnded = new Promise((resolve) => {
    signal.onabort = () => setTimeout(resolve); // the click follows at once, and goes first
  });
  for (const end of ["pointerup", "pointercancel", "contextmenu"]) {
    addEventListener(end, () => listening.abort(), { signal });
  }
});
