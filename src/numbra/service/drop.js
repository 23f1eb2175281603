"use strict";

const LEGEND = { given: "given", entry: "entry", mistake: "mistake", unread: "notes or unclear", fault: "cause of the refusal", hand: "set by hand" };

const element = (id) => document.getElementById(id);
let picture = null;
let latest = 0;
let byHand = new Map(); // from the name of a cell to its digit

const nameOf = (row, column) => `r${row + 1}c${column + 1}`;

function make(tag, textContent = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent, className });
}

// Return what a cell shows, and which of LEGEND it is.
function cellOf(reading, row, column) {
  const isIn = (cells) => cells.some((cell) => cell[0] === row && cell[1] === column);
  const given = reading.guess[row][column];
  const entry = reading.filled?.[row][column];
  if (isIn(reading.faults)) return [given || "", "fault"];
  if (isIn(reading.by_hand)) return [given || entry || "", "hand"];
  if (given) return [given, "given"];
  if (entry) return [entry, isIn(reading.mistakes) ? "mistake" : "entry"];
  if (isIn(reading.written) || isIn(reading.entries)) return ["?", "unread"];
  return ["", ""];
}

// Ask what a cell holds, and read the picture again with the answer.
function settle(name) {
  element("cell").textContent = name;
  element("forget").hidden = !byHand.has(name);
  const keypad = element("keypad");
  keypad.returnValue = "";
  keypad.onclose = () => {
    if (!keypad.returnValue) return;
    if (keypad.returnValue === "forget") byHand.delete(name);
    else byHand.set(name, keypad.returnValue);
    read();
  };
  keypad.showModal();
}

function buttonFor(name, text) {
  const button = make("button", text);
  button.setAttribute("aria-label", `${name}: ${text || "empty"}`);
  button.onclick = () => settle(name);
  return button;
}

function gridOf(reading, canSettle) {
  const table = make("table", "", "sudoku");
  for (let row = 0; row < 9; row++) {
    const line = table.insertRow();
    for (let column = 0; column < 9; column++) {
      const [text, kind] = cellOf(reading, row, column);
      const cell = line.appendChild(make("td", "", kind));
      cell.append(canSettle ? buttonFor(nameOf(row, column), text) : text);
    }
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

function describe(reading, isAlone) {
  const item = make("li");
  const page = reading.page ? `Page ${reading.page}: ` : "";
  item.append(make("p", page + headline(reading), "headline"));
  if (!Array.isArray(reading.guess)) return item;
  const [table, legend] = gridOf(reading, isAlone);
  const mistakes = reading.mistakes.map((cell) => nameOf(...cell)).join(", ");
  if (!reading.accepted) item.append(make("p", "This grid is only a guess."));
  else if (mistakes) item.append(make("p", `Mistakes: ${mistakes}`));
  else if (table.querySelector(".entry")) item.append(make("p", "No mistakes among the entries that were read."));
  if (isAlone && !reading.accepted) item.append(make("p", "Tap a cell to say what is printed in it."));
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
  element("readings").replaceChildren(...readings.map((reading) => describe(reading, readings.length === 1)));
  const puzzles = readings.filter((reading) => reading.line).map((reading) => `${reading.line.replaceAll(".", "0")}\n`);
  element("sdm").hidden = !puzzles.length;
  element("sdm").href = `data:text/plain,${encodeURIComponent(puzzles.join(""))}`;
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
    const settings = [...byHand].map((setting) => setting.join("=")).join(",");
    const request = settings ? `sudoku?set=${encodeURIComponent(settings)}&` : choice.value;
    const reply = await fetch(`${request}pictures=true`, { method: "POST", headers, body: picture });
    const answer = await reply.json();
    if (!reply.ok) return [[], answer.detail];
    const readings = [answer].flat();
    return [readings, readings.length ? "" : choice.dataset.none];
  } catch {
    return [[], "numbra does not answer, or the file is too large for it."];
  }
}

async function read() {
  if (!picture) return;
  const turn = ++latest;
  show([]);
  element("busy").hidden = false;
  const result = await ask(document.querySelector("[name=kind]:checked"));
  if (turn === latest) show(...result);
}

function start(file) {
  picture = file ?? picture;
  byHand = new Map();
  read();
}

element("drop").onchange = (event) => start(event.target.files?.[0]);
document.ondragover = (event) => event.preventDefault();
document.onpaste = (event) => event.clipboardData.files.length && start(event.clipboardData.files[0]);
document.ondrop = (event) => {
  event.preventDefault();
  start(event.dataTransfer.files[0]);
};
