// A tap counts only on a button that the operator has had time to see. One that does not count is said not to.

import { say, unsay } from "./messages.js";

const SETTLE_MS = 600; // a tap sooner than this after a change was aimed at what was there before
const MISSED = "The page changed under that tap, so it was not taken. Look, and tap again.";

let changes = [];
let pressedAt = null;
let lastTapped = null;

const since = (time) => changes.filter((change) => change.at > time - SETTLE_MS);
const covers = (box, { clientX: x, clientY: y }) => box.left < x && x < box.right && box.top < y && y < box.bottom;

// Return where each button is, and a key that changes with its place, its words or the hold that it answers.
function survey() {
  const buttons = new Map();
  for (const button of document.querySelectorAll("button")) {
    const box = button.getBoundingClientRect();
    const about = button.closest("[data-about]")?.dataset.about;
    if (box.width) buttons.set(button, { box, key: [Math.round(box.x), Math.round(box.y), button.textContent, about].join() });
  }
  return buttons;
}

function markUnsettled() {
  const unsettled = since(Date.now()).map((change) => change.button);
  for (const button of document.querySelectorAll("button")) button.ariaDisabled = unsettled.includes(button) ? "true" : null;
}

// Change the page, and note the buttons that come, go, move or mean something else.
export function changePage(change) {
  const before = survey();
  change();
  const after = survey();
  changes = since(pressedAt ?? Date.now());
  for (const button of new Set([...before.keys(), ...after.keys()])) {
    const was = before.get(button);
    if (was?.key !== after.get(button)?.key) changes.push({ button, box: was?.box, at: Date.now() });
  }
  markUnsettled();
}

function isMissed(tap, button) {
  const recent = since(pressedAt ?? Date.now());
  if (button) return recent.some((change) => change.button === button);
  return recent.some((change) => change.box && covers(change.box, tap));
}

function judge(tap) {
  if (!tap.detail) return; // a key, which goes to what has the focus wherever that is
  const button = tap.target.closest("button");
  const missed = isMissed(tap, button);
  const doubled = button && button === lastTapped && tap.detail > 1; // a double tap is one tap
  pressedAt = null;
  lastTapped = missed ? null : button;
  if (missed || doubled) {
    tap.preventDefault();
    tap.stopPropagation();
  }
  if (missed) say(MISSED, "error", "tap");
  else if (button && !doubled) unsay("tap");
}

addEventListener("pointerdown", () => (pressedAt = Date.now()), true);
addEventListener("pointercancel", () => (pressedAt = null), true);
addEventListener("click", judge, true);
