"use strict";

const STEPS = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -9, ArrowDown: 9 };
const SHORTCUTS = { n: "nothing", s: "skip", u: "undo" };
const SETTLE_MS = 350; // nobody has looked at a new picture sooner, so an earlier answer was meant for the last one

const element = (id) => document.getElementById(id);
const cells = Array.from({ length: 81 }, (_, at) => {
  const cell = document.createElement("input");
  cell.inputMode = "numeric";
  cell.autocomplete = "off";
  cell.setAttribute("aria-label", `r${Math.floor(at / 9) + 1}c${(at % 9) + 1}`);
  return cell;
});

let shown = null; // the server's state, as it is on the page
let typed = ""; // the label that is on the page
let phase = "open"; // "sending" a request, "settling" after a new picture, or "open" to an answer
let settling = null;

function enter(next) {
  clearTimeout(settling);
  phase = next;
  if (phase === "settling") settling = setTimeout(enter, SETTLE_MS, "open");
  for (const id of ["skip", "again"]) element(id).disabled = phase !== "open";
  for (const id of ["confirm", "insist", "nothing"]) element(id).disabled = phase !== "open" || element("picture").hidden;
  element("undo").disabled = phase === "sending" || !shown?.last;
  for (const field of [element("number"), ...cells]) field.readOnly = phase === "sending";
}

// A failure with `cells` is a doubt, which the person may overrule.
function say(words, failure = {}) {
  element("message").textContent = words;
  element("message").hidden = !words;
  element("insist").hidden = !failure.cells;
  cells.forEach((cell, at) => cell.setAttribute("aria-invalid", Boolean(failure.cells?.includes(at))));
}

async function call(path, body) {
  const headers = { "Content-Type": "application/json", "X-Token": location.hash.slice(1) };
  const request = body ? { method: "POST", headers, body: JSON.stringify(body) } : { headers };
  const reply = await fetch(path, request).catch(() => {
    throw new Error("numbra does not answer. What you typed is still here; try again.");
  });
  if (reply.ok) return reply;
  const failure = await reply.json().catch(() => ({ detail: `numbra failed with status ${reply.status}.` }));
  throw Object.assign(new Error(failure.detail), { cells: failure.cells });
}

function fill(label) {
  typed = label;
  if (shown.sudoku) cells.forEach((cell, at) => (cell.value = (label[at] ?? "").replace("0", "")));
  else element("number").value = label;
}

// A correction is kept under its picture's key until it is saved, through a skip, an undo or a reload.
function correct(label) {
  typed = label;
  sessionStorage.setItem(shown.question.key, label);
  say("");
  enter("open");
}

async function loadPicture(key) {
  const picture = element("picture");
  try {
    const reply = await call(`pictures/${key}.jpg`);
    const content = await reply.blob();
    URL.revokeObjectURL(picture.src);
    picture.src = URL.createObjectURL(content);
    await picture.decode();
    picture.hidden = false;
  } catch (error) {
    picture.hidden = true;
    say(error.message);
  }
}

// The picture is loaded first, so that no guess stands beside the picture before it.
async function show(now) {
  const question = now.question;
  const isNew = question?.key !== shown?.question?.key;
  if (question && isNew) await loadPicture(question.key);
  shown = now;
  const place = Math.min(now.confirmed + now.skipped + 1, now.total);
  const skipped = now.skipped ? `, ${now.skipped} skipped` : "";
  element("progress").textContent = `${place} of ${now.total}, ${now.confirmed} confirmed${skipped}`;
  element("last").textContent = now.last ?? "";
  element("question").hidden = !question;
  element("done").hidden = Boolean(question) || now.skipped > 0;
  element("skipped").hidden = Boolean(question) || now.skipped === 0;
  element("number").hidden = now.sudoku;
  element("grid").hidden = !now.sudoku;
  if (question && isNew) {
    element("name").textContent = question.name;
    element("remark").textContent = `The reader: ${question.remark}`;
    fill(sessionStorage.getItem(question.key) ?? question.guess);
    (now.sudoku ? cells[0] : element("number")).focus({ preventScroll: true });
    element("number").select();
  }
}

async function act(path, body) {
  if (phase === "sending") return;
  const before = shown?.question?.key;
  enter("sending");
  say("");
  try {
    const reply = await call(path, body && { turn: shown.turn, ...body });
    if (body?.label) sessionStorage.removeItem(before);
    await show(await reply.json());
  } catch (error) {
    say(error.message, error);
    // Another tab may have moved on. If this fails too, the first failure has said why.
    await call("state").then((reply) => reply.json()).then(show, () => {});
  }
  enter(shown?.question?.key === before ? "open" : "settling");
}

function confirmTyped(insist) {
  if (shown.sudoku ? /[1-9]/.test(typed) : typed) act("answer", { label: typed, insist });
  else say("Type the label, or press N if there is nothing to read.");
}

function typeInCell(event) {
  const at = cells.indexOf(event.target);
  const entered = event.inputType.startsWith("delete") ? "0" : event.data;
  if (!/^[0-9 .]$/.test(entered)) return fill(typed);
  const digits = [...typed.padEnd(81, "0")];
  digits[at] = entered.replace(/[ .]/, "0");
  fill(digits.join(""));
  correct(typed);
  if (event.data) cells[at + 1]?.focus();
}

function pressKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const button = SHORTCUTS[event.key.toLowerCase()];
  const at = cells.indexOf(event.target);
  const isCorrected = shown?.sudoku && shown.question && sessionStorage.getItem(shown.question.key) !== null;
  if (event.repeat && (button || event.key === "Enter")) return event.preventDefault(); // a held key confirms nothing
  if (button && isCorrected) say("This grid has your corrections, so the letter keys are off. Use the buttons.");
  else if (button) element(button).click();
  else if (at >= 0 && event.key in STEPS) cells[at + STEPS[event.key]]?.focus();
  else if (!/^\p{L}$/u.test(event.key)) return;
  event.preventDefault();
}

element("grid").append(...cells);
element("grid").oninput = typeInCell;
element("grid").addEventListener("focusin", (event) => event.target.select());
element("number").oninput = (event) => correct(event.target.value);
element("insist").onclick = () => confirmTyped(true);
element("nothing").onclick = () => shown.question && act("answer", { label: "" });
element("skip").onclick = () => shown.question && act("answer", { label: null });
element("again").onclick = () => act("again", {});
element("undo").onclick = () => act("undo", {});
element("form").onsubmit = (event) => {
  event.preventDefault();
  confirmTyped(false);
};
// The second click of a double click would land on the next picture, however slowly it comes.
document.addEventListener(
  "click",
  (event) => {
    if (event.detail < 2 || !event.target.closest("button")) return;
    event.preventDefault();
    event.stopPropagation();
  },
  { capture: true },
);
document.onkeydown = pressKey;
window.onhashchange = () => act("state"); // the address of a new run on the same port does not load the page again
act("state");
