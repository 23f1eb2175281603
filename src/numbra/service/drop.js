"use strict";

const element = (id) => document.getElementById(id);
let picture = null;
let latest = 0;

function describe(reading) {
  const page = reading.page ? `Page ${reading.page}: ` : "";
  if (!reading.accepted) return `${page}Refused: ${reading.reason}`;
  const mistakes = (reading.mistakes ?? []).map(([row, column]) => `r${row + 1}c${column + 1}`).join(", ");
  return `${page}${reading.number ?? reading.line} (confidence ${reading.confidence.toFixed(4)})${mistakes && `; mistakes at ${mistakes}`}`;
}

function show(readings, message) {
  Object.assign(element("message"), { textContent: message, hidden: !message });
  element("readings").replaceChildren(...readings.map((each) => Object.assign(document.createElement("li"), { textContent: describe(each) })));
  for (const name of ["overlay", "stages"]) {
    element(name).hidden = !readings[0];
    if (readings[0]) element(name).src = readings[0][name];
  }
}

async function read(file) {
  picture = file ?? picture;
  if (!picture) return;
  const turn = ++latest;
  show([], "");
  try {
    const reply = await fetch(`${element("drop").kind.value}pictures=true`, { method: "POST", body: picture });
    const answer = await reply.json();
    const readings = reply.ok ? [answer].flat() : [];
    if (turn === latest) show(readings, !reply.ok ? answer.detail : readings.length ? "" : "None is in view.");
  } catch {
    show([], "numbra does not answer, or the file is too large for it.");
  }
}

element("drop").onchange = (event) => read(event.target.files?.[0]);
document.ondragover = (event) => event.preventDefault();
document.onpaste = (event) => read(event.clipboardData.files[0]);
document.ondrop = (event) => {
  event.preventDefault();
  read(event.dataTransfer.files[0]);
};
