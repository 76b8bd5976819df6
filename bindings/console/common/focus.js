// Keeps the user's place: the keyboard's focus, and the part of the page that is in sight.

// Replacing an element drops its focus, so that passes to the new element of the same `row`.
function replaceKeepingFocus(parent, ...children) {
  const row = parent.contains(document.activeElement) ? document.activeElement.row : undefined;
  parent.replaceChildren(...children);
  if (row) elementOf(parent, row)?.focus({ preventScroll: true });
}

function elementOf(parent, row) {
  return [...parent.querySelectorAll("button, [tabindex]")].find((node) => node.row === row);
}

// Scrolls to the answer to a choice, unless its start is in sight. If that takes the focus out of
// sight, the focus follows.
function bringIntoSight(answer) {
  const ENOUGH = 200; // pixels, for a heading and a few cells
  const { top, height } = answer.getBoundingClientRect();
  if (top >= 0 && top + Math.min(height, ENOUGH) <= innerHeight) return;
  answer.scrollIntoView({ block: height > innerHeight ? "start" : "nearest" });
  const focused = document.activeElement;
  const box = focused.getBoundingClientRect();
  const isLost = focused === document.body || box.bottom <= 0 || box.top >= innerHeight;
  if (isLost) answer.focus({ preventScroll: true });
}
