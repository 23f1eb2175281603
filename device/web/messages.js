// The lines at the foot of the monitor. Each request has its own, so that a success cannot hide a refusal.

import { element, make } from "./page.js";

const SHOWN_MS = { done: 5000, error: 12000 };

// `kind` is "sending", "done" or "error". `topic` names what the line is about, for `unsay`.
export function say(words, kind, topic) {
  const line = make("p", { className: kind, topic }, words);
  element("messages").append(line);
  if (kind in SHOWN_MS) setTimeout(() => line.remove(), SHOWN_MS[kind]);
  return line;
}

// Remove the successes, and the errors on one topic.
export function unsay(topic) {
  for (const line of element("messages").querySelectorAll(".done, .error")) {
    if (line.className === "done" || line.topic === topic) line.remove();
  }
}
