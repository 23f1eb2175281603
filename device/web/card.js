// Draw a card or a pattern, for the flashboard and the monitor alike. It holds to what Chromium 69 and Safari 12 know.
"use strict";

const SHAPES = { 75: { columns: 5, cells: 25 }, 90: { columns: 9, cells: 27 } };
const READ_OUT_COLUMNS = 5;

function drawGrid(className, columns, cells) {
  const grid = Object.assign(document.createElement("div"), { className });
  grid.style.gridTemplateColumns = `repeat(${columns}, 1fr)`;
  grid.append(...cells.map((cell) => Object.assign(document.createElement("span"), cell)));
  return grid;
}

// A way is the cells that win, counted row by row.
function drawPattern(balls, way) {
  const cells = Array.from({ length: SHAPES[balls].cells }, (_, cell) => ({ className: way.includes(cell) ? "on" : "" }));
  return drawGrid(`pattern balls-${balls}`, SHAPES[balls].columns, cells);
}

// Draw a claim's card, or the numbers that were read out from a bought one. `now` is the station's state.
function drawClaim(claim, now) {
  const numbers = claim.rows ? [].concat(...claim.rows) : claim.numbers;
  const columns = claim.rows ? claim.rows[0].length : READ_OUT_COLUMNS;
  const cells = numbers.map((number, cell) => {
    const marks = [];
    if (!claim.rows || claim.way.includes(cell)) marks.push("way");
    if (now.draws.includes(number)) marks.push("marked");
    if (claim.missing.includes(number)) marks.push("missing");
    if (now.shown.includes(number)) marks.push("lit");
    const isFree = !number && columns === SHAPES[75].columns;
    if (!number) marks.push(isFree ? "marked" : "blank");
    return { className: marks.join(" "), textContent: isFree ? "★" : number || "" };
  });
  return drawGrid(`card columns-${columns}`, columns, cells);
}
