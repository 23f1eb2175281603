// Keep the monitor live, and turn its buttons into requests.

import { wireClaims } from "./claim.js";
import { STALE_MS, fetchState, loadPicture, send, takeToken } from "./client.js";
import { wireHall } from "./hall.js";
import { say, unsay } from "./messages.js";
import { element, onSubmit, text } from "./page.js";
import { chosenPlan, rememberPatterns } from "./planner.js";
import { changePage } from "./taps.js";
import { show } from "./view.js";

const POLL_MS = 400;
const LIVE_MS = 150;

let shown = null;
let heardAt = Date.now();
let trouble = "";
let lastAsked = 0;
let lastAnswered = 0;

function showLiveness() {
  const stale = Date.now() - heardAt > STALE_MS;
  element("offline").hidden = !stale;
  element("page").inert = stale;
  text("offline-cause", trouble || "The station does not answer; what is shown is old.");
}

async function refresh() {
  const turn = ++lastAsked;
  const answer = await fetchState();
  if (turn < lastAnswered) return; // a newer state has overtaken this one
  trouble = answer.trouble;
  if (answer.state) {
    if (shown) changePage(() => show(answer.state, shown));
    else show(answer.state, null);
    shown = answer.state;
    heardAt = Date.now();
    lastAnswered = turn;
  }
  showLiveness();
}

async function poll() {
  await refresh();
  setTimeout(poll, POLL_MS);
}

async function pollLiveView() {
  if (shown?.camera_only && !shown.hall?.setting_up) await loadPicture(element("live"), "live.jpg");
  setTimeout(pollLiveView, LIVE_MS);
}

// Send a request at once, whatever else is under way, and return whether it was carried out.
// It is made before the question is put, so it names the hold or game that the operator was asked about.
async function ask(request, { name, done, question, address = "request" }) {
  if (question && !confirm(question)) return false;
  const topic = request.hold ? "hold" : request.action;
  unsay(topic);
  const sending = say(`${name}: sending…`, "sending", topic);
  const refusal = await send(address, request);
  await refresh();
  sending.remove();
  // A new hold wipes the messages of the last. An answer that came too late must still be seen to have failed.
  const holdIsOver = request.hold && shown.hold?.id !== request.hold;
  if (refusal) say(`${name}: ${refusal}`, "error", holdIsOver ? "late" : topic);
  else if (done && !(holdIsOver && shown.hold)) say(done, "done", topic);
  return !refusal;
}

function steer(action, done, question) {
  const button = element(action);
  button.onclick = () => ask({ action, game: shown.game }, { name: button.textContent, done, question: question?.() });
}

function answer(action, done, question) {
  const button = element(action);
  button.onclick = () => {
    const hold = shown.hold.id;
    element("pocket").reset();
    ask({ action, hold }, { name: `Hold ${hold}`, done, question: question?.() });
  };
}

function answerWith(number) {
  const { id, corrects } = shown.hold;
  const done = corrects ? `Draw ${corrects.sequence} is ${number}.` : `${number} will be called.`;
  ask({ action: "number", hold: id, number }, { name: `${number} for hold ${id}`, done });
}

function call(number) {
  ask({ action: "call", game: shown.game, number }, { name: `Call ${number}`, done: `${number} will be called.` });
}

// The field is emptied as its number is sent, so that no digit is left to join the next.
function takeNumber(id) {
  const number = element(id).valueAsNumber;
  element(id).value = "";
  return number;
}

function chosenDraw(id) {
  const sequence = Number(element(id).value);
  return { game: shown.game, sequence, old: shown.draws[shown.sequences.indexOf(sequence)] };
}

async function correct() {
  const { game, sequence, old } = chosenDraw("sequence");
  const number = element("truth").valueAsNumber;
  const request = { action: "correct", game, sequence, old, number, reason: element("why").value.trim() };
  const question = `Game ${game}, draw ${sequence} was called as ${old}. Change it to ${number}?`;
  const done = `Game ${game}, draw ${sequence}: ${old} is now ${number}.`;
  if (await ask(request, { name: `Correct draw ${sequence}`, done, question })) element("correct").reset();
}

async function undo() {
  const { game, sequence, old } = chosenDraw("undo-sequence");
  const request = { action: "undo", game, sequence, old, reason: element("undo-why").value.trim() };
  const question = `Game ${game}, draw ${sequence} was called as ${old}. Take it back, and clear it from the board?`;
  const done = `Game ${game}, draw ${sequence}: ${old} is taken back.`;
  if (await ask(request, { name: `Undo draw ${sequence}`, done, question })) element("undo").reset();
}

async function start() {
  const plan = chosenPlan();
  const request = { action: "start", game: shown.game, plan };
  if (await ask(request, { name: "Start game", done: "A new game will start." })) rememberPatterns(plan);
}

element("start").onclick = start;
element("play").onclick = start;
steer("pause", "The game is paused.");
steer("resume", "The game goes on.");
steer("end", "The game has ended.", () => `End game ${shown.game}?`);
steer("reopen", "The game is open again.", () => `Reopen game ${shown.game}, with its ${shown.draws.length} drawn?`);
answer("look", "Looking again.");
answer("void", "The ball is void.", () => "Void this ball? It will not be called.");
answer("empty", "The pocket counts as empty.", () => "Is there really no ball? If there is one, it will not be called.");
answer("stayed", "Noted: the carousel did not move.");
answer("back", "Noted: the carousel went back, and will turn on.");
answer("moved", "Noted: the carousel moved on.", () =>
  shown.hold.last_number === null ? "" : `Ball ${shown.hold.last_number} will be called now. Is it at the broadcast pocket?`,
);
element("offer").onclick = () => answerWith(shown.hold.offer);
element("another").onclick = () => call(shown.hold.offer);
element("notices").onclick = ({ target }) => {
  if (target.matches("button")) ask({ action: "dismiss", notice: Number(target.value) }, { name: "Dismiss" });
};
onSubmit("pocket", () => answerWith(takeNumber("number")));
onSubmit("call", () => call(takeNumber("typed")));
onSubmit("correct", correct);
onSubmit("undo", undo);
wireClaims(ask, () => shown);
wireHall(ask, () => shown);

// Coming back to a number replaces it: a digit that was left there must not join the new ones.
for (const field of document.querySelectorAll("input[type=number]")) field.onfocus = () => field.select();

window.onhashchange = takeToken;
takeToken();
poll();
pollLiveView();
setInterval(showLiveness, 200);
