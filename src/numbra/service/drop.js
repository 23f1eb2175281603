"use strict";

const LEGEND = { given: "given", entry: "entry", mistake: "mistake", unread: "notes or unclear", fault: "cause of the refusal" };

const element = (id) => document.getElementById(id);
let picture = null;
let latest = 0;

function make(tag, textContent = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent, className });
}

// Return what a cell shows, and which of LEGEND it is.
function cellOf(reading, row, column) {
  const isIn = (cells) => cells.some((cell) => cell[0] === row && cell[1] === column);
  const given = reading.guess[row][column];
  const entry = reading.filled?.[row][column];
  if (isIn(reading.faults)) return [given || "", "fault"];
  if (given) return [given, "given"];
  if (entry) return [entry, isIn(reading.mistakes) ? "mistake" : "entry"];
  if (isIn(reading.written) || isIn(reading.entries)) return ["?", "unread"];
  return ["", ""];
}

function gridOf(reading) {
  const table = make("table", "", "sudoku");
  for (let row = 0; row < 9; row++) {
    const line = table.insertRow();
    for (let column = 0; column < 9; column++) line.append(make("td", ...cellOf(reading, row, column)));
  }
  const legend = make("p", "", "legend");
  for (const [kind, words] of Object.entries(LEGEND)) {
    if (table.querySelector(`.${kind}`)) legend.append(make("span", kind === "unread" ? `? ${words}` : words, kind));
  }
  return [table, legend];
}

function headline(reading) {
  if (!reading.accepted) return `Refused: ${reading.reason}`;
  return `${reading.line ? "Sudoku" : `Ball ${reading.number}`} (confidence ${reading.confidence.toFixed(4)})`;
}

function describe(reading) {
  const item = make("li");
  const page = reading.page ? `Page ${reading.page}: ` : "";
  item.append(make("p", page + headline(reading), "headline"));
  if (!Array.isArray(reading.guess)) return item;
  const [table, legend] = gridOf(reading);
  const mistakes = reading.mistakes.map(([row, column]) => `r${row + 1}c${column + 1}`).join(", ");
  if (!reading.accepted) item.append(make("p", "This grid is only a guess."));
  else if (mistakes) item.append(make("p", `Mistakes: ${mistakes}`));
  else if (table.querySelector(".entry")) item.append(make("p", "No mistakes among the entries that were read."));
  item.append(table, legend);
  if (reading.line) {
    const details = make("details");
    details.append(make("summary", "The givens as one line"), make("code", reading.line));
    item.append(details);
  }
  return item;
}

function show(readings, message = "") {
  element("busy").hidden = true;
  element("message").textContent = message;
  element("message").hidden = !message;
  element("readings").replaceChildren(...readings.map(describe));
  element("how").hidden = !readings.length;
  element("overlay").hidden = !readings.length;
  if (!readings.length) return;
  element("overlay").src = readings[0].overlay;
  element("stages").src = readings[0].stages;
}

// Return the readings, and the message that stands in for them if there are none.
async function ask(choice) {
  try {
    const headers = { "Content-Type": "application/octet-stream" };
    const reply = await fetch(`${choice.value}pictures=true`, { method: "POST", headers, body: picture });
    const answer = await reply.json();
    if (!reply.ok) return [[], answer.detail];
    const readings = [answer].flat();
    return [readings, readings.length ? "" : choice.dataset.none];
  } catch {
    return [[], "numbra does not answer, or the file is too large for it."];
  }
}

async function read(file) {
  picture = file ?? picture;
  if (!picture) return;
  const turn = ++latest;
  show([]);
  element("busy").hidden = false;
  const result = await ask(document.querySelector("[name=kind]:checked"));
  if (turn === latest) show(...result);
}

element("drop").onchange = (event) => read(event.target.files?.[0]);
document.ondragover = (event) => event.preventDefault();
document.onpaste = (event) => read(event.clipboardData.files[0]);
document.ondrop = (event) => {
  event.preventDefault();
  read(event.dataTransfer.files[0]);
};
