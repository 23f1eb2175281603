// The game's stages, and the checking of a claim.

import { say } from "./messages.js";
import { element, keepChildren, make, onSubmit, text } from "./page.js";

const stageOf = (now) => now.stages[now.stage - 1];
const titleOf = (stage) => [stage.name, stage.prize].filter(Boolean).join(" · ");
const wordsReadOut = () => element("read-out").value.split(/[\s,.]+/).filter(Boolean);
const numbersReadOut = () => wordsReadOut().map(Number);

function showStages(now) {
  const keys = now.stages.map((stage) => JSON.stringify([now.game, now.stage, now.playing, now.operator, stage]));
  element("playing-for").hidden = !keys.length;
  keepChildren(element("stage-list"), keys, (index) => {
    const stage = now.stages[index];
    const isCurrent = now.playing && stage.stage === now.stage;
    const winners = stage.winners.map((name) => make("small", {}, `Won by: ${name}`));
    const words = make("div", {}, make("strong", {}, titleOf(stage)), ...winners);
    const line = make("li", { className: isCurrent ? "current" : "" }, drawPattern(stage.balls, stage.ways[0]), words);
    if (now.operator && now.playing && !isCurrent) line.append(make("button", { value: stage.stage }, "Play for this"));
    return line;
  });
}

function showCards(now) {
  const claims = [...now.claims].reverse();
  const keys = claims.map((claim) => JSON.stringify([claim, now.draws, now.shown]));
  keepChildren(element("checked"), keys, (index) => {
    const claim = claims[index];
    const name = make("strong", {}, claim.card ? `Card ${claim.card}` : "Bought card");
    const verdict = make("p", { className: claim.win ? "verdict win" : "verdict" }, claim.verdict);
    const card = make("article", {}, name, verdict, drawClaim(claim, now));
    if (claim.win) card.append(make("button", { value: claim.claim }, "Refuse this claim"));
    return card;
  });
}

function showKeys(now) {
  const chosen = numbersReadOut();
  const makeKey = (index) => make("button", { type: "button", value: now.numbers[index] }, String(now.numbers[index]));
  for (const key of keepChildren(element("keys"), now.numbers, makeKey)) {
    key.classList.toggle("drawn", now.draws.includes(Number(key.value)));
    key.setAttribute("aria-pressed", chosen.includes(Number(key.value)));
  }
}

function settleWords(now) {
  const winners = now.claims.filter((claim) => claim.win).length;
  if (!winners) return "No win: resume the game";
  const next = now.stages[now.stage];
  const award = winners === 1 ? "Award it" : `Share it among ${winners} winners`;
  return next ? `${award}, and play for ${next.name}` : `${award}, and end the game`;
}

export function showClaim(now, before) {
  const isChecking = now.operator && now.checking;
  showStages(now);
  element("checking").hidden = !isChecking;
  if (!isChecking) return;
  text("claim-title", `Claim for ${titleOf(stageOf(now))}`);
  text("settle", settleWords(now));
  text("shown", now.shown.length ? `Shown to the camera, and called: ${now.shown.join(", ")}` : "");
  if (!before?.checking) {
    element("card-form").reset();
    element("bought-form").reset();
    scrollTo(0, 0);
    element("card-number").focus();
  }
  showCards(now);
  showKeys(now);
}

// `ask` sends a request, and `state` returns the station's state as it is shown.
export function wireClaims(ask, state) {
  const request = (action, details) => ({ action, game: state().game, stage: state().stage, ...details });
  const check = async (form, details) => {
    if (!(await ask(request("claim", details), { name: "Check" }))) return;
    element(form).reset();
    element("keypad").open = false; // on a phone, it would hide the verdict
  };
  element("claim").onclick = () => ask(request("claim"), { name: "Claim", done: "The calls are stopped." });
  element("settle").onclick = () => ask(request("resume"), { name: "Settle the claim" });
  onSubmit("card-form", () => check("card-form", { card: element("card-number").value }));
  onSubmit("bought-form", () => {
    const words = wordsReadOut();
    if (words.length && words.every((word) => /^\d{1,2}$/.test(word))) check("bought-form", { numbers: numbersReadOut() });
    else say("Check: type the numbers with a space between them, as in 4 17 38.", "error", "claim");
  });
  element("keys").onclick = ({ target }) => {
    if (!target.matches("button")) return;
    const words = wordsReadOut();
    const others = words.filter((word) => Number(word) !== Number(target.value));
    element("read-out").value = (others.length < words.length ? others : [...words, target.value]).join(" ");
    showKeys(state());
  };
  element("checked").onclick = ({ target }) => {
    if (!target.matches("button")) return;
    const question = "Refuse this claim, though its numbers win?";
    ask(request("refuse", { claim: Number(target.value) }), { name: "Refuse", done: "The claim is refused.", question });
  };
  element("stage-list").onclick = ({ target }) => {
    if (!target.matches("button")) return;
    const { stage, name } = state().stages[target.value - 1];
    ask(request("stage", { stage }), { name, done: `The game is for ${name}.`, question: `Play for ${name} now?` });
  };
}
