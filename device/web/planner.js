// Choose the balls and the stages of the next game.

import { element, make } from "./page.js";

const DRAW_ONE = "Draw a pattern…";
const FREE_CELL = 12;

let offered = null; // the built-in patterns and the usual stages, by the count of balls

const balls = () => Number(element("balls").value);
const drawnBefore = () => JSON.parse(localStorage.patterns ?? "{}");

function makeGrid() {
  const cells = Array.from({ length: 25 }, (_, cell) => {
    const isFree = cell === FREE_CELL;
    const ariaLabel = `${"BINGO"[cell % 5]}${Math.floor(cell / 5) + 1}`;
    const button = make("button", { type: "button", value: cell, ariaLabel, ariaPressed: "false" }, isFree ? "★" : "");
    button.onclick = () => (button.ariaPressed = button.ariaPressed === "true" ? "false" : "true");
    return button;
  });
  return make("div", { className: "grid" }, ...cells);
}

// Add a stage to the list. Its `plan` returns what is chosen for it.
function addStage({ name, prize = "", cells }) {
  const builtIn = offered.patterns[balls()];
  const own = new Map(balls() === 75 ? Object.entries(drawnBefore()) : []);
  if (cells) own.set(name, cells);
  const choices = Object.keys(builtIn).map((each) => ({ name: each }));
  for (const [each, drawn] of own) choices.push({ name: each, cells: drawn });
  const list = make("select", { ariaLabel: "Pattern" }, ...choices.map((choice) => new Option(choice.name)));
  if (balls() === 75) list.append(new Option(DRAW_ONE));
  list.selectedIndex = choices.findIndex((choice) => choice.name === name && Boolean(choice.cells) === Boolean(cells));

  const preview = make("div", {});
  const prizeField = make("input", { type: "text", ariaLabel: "Prize", placeholder: "Prize", maxLength: 60, value: prize });
  const nameField = make("input", { type: "text", ariaLabel: "Name", placeholder: "The pattern's name", maxLength: 30 });
  const drawing = make("div", { className: "drawing" }, makeGrid(), nameField);
  const remove = make("button", { type: "button", ariaLabel: "Remove" }, "✕");
  const line = make("li", {}, preview, list, prizeField, remove, drawing);
  remove.onclick = () => line.remove();
  list.onchange = () => {
    const choice = choices[list.selectedIndex];
    drawing.hidden = Boolean(choice);
    preview.hidden = !choice;
    if (choice) preview.replaceChildren(drawPattern(balls(), choice.cells ?? builtIn[choice.name][0]));
  };
  line.plan = () => {
    const drawn = [...drawing.querySelectorAll("[aria-pressed=true]")].map((button) => Number(button.value));
    return { ...(choices[list.selectedIndex] ?? { name: nameField.value.trim(), cells: drawn }), prize: prizeField.value };
  };
  list.onchange();
  element("planned").append(line);
}

function fillStages(stages) {
  element("planned").replaceChildren();
  element("add-stage").hidden = !balls();
  stages.forEach(addStage);
}

function fillUsualStages() {
  fillStages((offered.usual[balls()] ?? []).map((name) => ({ name })));
}

// The next game is offered as the last one was played.
function offerLastGame(now) {
  element("balls").value = now.planned ? now.stages[0].balls : now.hall ? 90 : "";
  if (!now.planned) return fillUsualStages();
  const isBuiltIn = (stage) => String(offered.patterns[stage.balls][stage.name]) === String(stage.ways);
  return fillStages(now.stages.map((stage) => ({ ...stage, cells: isBuiltIn(stage) ? undefined : stage.ways[0] })));
}

export function showPlanner(now, before) {
  element("plan").hidden = !now.operator || now.playing;
  if (element("plan").hidden) return;
  offered = now.offered;
  element("as-configured").hidden = Boolean(now.hall);
  if (!before?.operator || before.playing) offerLastGame(now);
}

// Return the game that is chosen, or null for one with no stages.
export function chosenPlan() {
  return balls() ? { balls: balls(), stages: [...element("planned").children].map((line) => line.plan()) } : null;
}

export function rememberPatterns(plan) {
  const drawn = (plan?.stages ?? []).filter((stage) => stage.cells).map((stage) => [stage.name, stage.cells]);
  localStorage.patterns = JSON.stringify({ ...drawnBefore(), ...Object.fromEntries(drawn) });
}

element("balls").onchange = fillUsualStages;
element("add-stage").onclick = () => addStage({ name: Object.keys(offered.patterns[balls()]).at(-1) });
