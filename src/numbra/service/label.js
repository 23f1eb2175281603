"use strict";

const element = (id) => document.getElementById(id);
const cells = Array.from({ length: 81 }, (_, at) =>
  Object.assign(document.createElement("input"), { inputMode: "numeric", maxLength: 1, ariaLabel: `r${Math.floor(at / 9) + 1}c${(at % 9) + 1}` }),
);
const STEPS = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -9, ArrowDown: 9 };

let shown = null;
let busy = false;

function say(words) {
  Object.assign(element("message"), { textContent: words, hidden: !words });
}

async function call(path, body) {
  const headers = { "Content-Type": "application/json", "X-Token": location.hash.slice(1) };
  const reply = await fetch(path, body ? { method: "POST", headers, body: JSON.stringify(body) } : { headers });
  if (!reply.ok) throw new Error((await reply.json()).detail);
  return reply;
}

// The picture is loaded first, so that no key can confirm a guess beside the picture before it.
async function show(now) {
  const question = now.question;
  if (question) {
    const picture = await call(`pictures/${now.position}.jpg`).then((reply) => reply.blob(), (error) => say(error.message));
    URL.revokeObjectURL(element("picture").src);
    element("picture").src = picture ? URL.createObjectURL(picture) : "";
    element("name").textContent = question.name;
    element("remark").textContent = `The reader: ${question.remark}`;
    element("number").value = now.sudoku ? "" : question.guess;
    cells.forEach((cell, at) => (cell.value = now.sudoku ? (question.guess[at] ?? "").replace("0", "") : ""));
  }
  element("progress").textContent = `${Math.min(now.position + 1, now.total)} of ${now.total}, ${now.confirmed} confirmed`;
  element("question").hidden = !question;
  element("done").hidden = Boolean(question);
  element("number").hidden = now.sudoku;
  element("grid").hidden = !now.sudoku;
  element("undo").disabled = !now.position;
  (now.sudoku ? cells[0] : element("number")).focus();
  element("number").select();
  shown = now;
}

async function act(path, body) {
  if (busy) return;
  busy = true;
  say("");
  try {
    const reply = await call(path, body).catch((error) => {
      say(error.message);
      return call("state");
    });
    await show(await reply.json());
  } catch (error) {
    say(error instanceof TypeError ? "numbra does not answer, so that was not saved." : error.message);
  }
  busy = false;
}

const answer = (label) => shown?.question && act("answer", { position: shown.position, label });

element("grid").append(...cells);
element("nothing").onclick = () => answer("");
element("skip").onclick = () => answer(null);
element("undo").onclick = () => act("undo", {});
element("form").onsubmit = (event) => {
  event.preventDefault();
  const label = shown.sudoku ? cells.map((cell) => cell.value || "0").join("") : element("number").value;
  if (shown.sudoku ? /[1-9]/.test(label) : label) answer(label);
  else say("Type the label, or press N if there is nothing to read.");
};
document.onkeydown = (event) => {
  const button = { n: "nothing", s: "skip", u: "undo" }[event.key.toLowerCase()];
  const at = cells.indexOf(event.target);
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.repeat && (button || event.key === "Enter")) return event.preventDefault(); // a held key confirms nothing
  if (button) element(button).click();
  else if (at >= 0 && event.key in STEPS) cells[at + STEPS[event.key]]?.focus();
  else if (at >= 0 && /^[0-9 .]$/.test(event.key)) {
    cells[at].value = /[1-9]/.test(event.key) ? event.key : "";
    cells[at + 1]?.focus();
  } else return;
  event.preventDefault();
};
act("state");
