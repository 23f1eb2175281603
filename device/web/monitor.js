"use strict";

const POLL_MS = 400;
const LIVE_MS = 150;
const STALE_MS = 2000; // with no answer for this long, the page is no longer live
const DOUBLE_TAP_MS = 600;
const MESSAGE_MS = { done: 5000, error: 12000 };

const element = (id) => document.getElementById(id);
const text = (id, words) => (element(id).textContent = words);
const make = (tag, properties, ...children) => {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
};
const headers = () => ({ "Content-Type": "application/json", "X-Token": localStorage.token ?? "" });

let shown = {};
let heardAt = Date.now();
let trouble = "";
let busyUntil = 0;
let messageTimer;

// Keep the token out of the address bar, where a hall's cameras and visitors would see it.
function takeToken() {
  if (location.hash) {
    localStorage.token = location.hash.slice(1);
    history.replaceState(null, "", "/");
  }
}

// Pictures need the token, which an <img> cannot send.
async function loadPicture(image, address) {
  image.wanted = address;
  try {
    const reply = await fetch(address, { headers: headers() });
    const picture = await reply.blob();
    if (image.wanted !== address) return;
    URL.revokeObjectURL(image.src);
    image.hidden = reply.status !== 200;
    if (!image.hidden) image.src = URL.createObjectURL(picture);
  } catch {
    shown = { ...shown, look: null, holdKey: null }; // try again with the next answer
  }
}

function say(words, kind = "done") {
  Object.assign(element("message"), { textContent: words, className: kind, hidden: !words });
  clearTimeout(messageTimer);
  if (words) messageTimer = setTimeout(() => say(""), MESSAGE_MS[kind]);
}

function showLooks(hold) {
  const buttons = hold.looks.map((look, index) => {
    const name = hold.code !== "position" ? `Look ${index + 1}` : look.stop === null ? "Now" : "Before";
    const image = make("img", { alt: "" });
    const button = make("button", {}, image, name);
    loadPicture(image, `looks/${look.id}/ball.jpg`);
    button.onclick = () => {
      for (const other of buttons) other.setAttribute("aria-pressed", other === button);
      text("caption", `${name}: ${look.number ?? look.reason}`);
      loadPicture(element("ball"), `looks/${look.id}/ball.jpg`);
      loadPicture(element("stages"), `looks/${look.id}/stages.jpg`);
    };
    return button;
  });
  for (const image of element("looks").querySelectorAll("img")) URL.revokeObjectURL(image.src);
  element("looks").replaceChildren(...buttons);
  element("ball").hidden = true; // never leave the last hold's ball beside this one's question
  text("caption", "No picture of this ball was kept. Press Look again.");
  buttons.at(-1)?.onclick();
}

function showHold(now) {
  const hold = now.hold;
  element("hold").hidden = !hold;
  now.holdKey = hold ? `${hold.id} ${hold.looks.length}` : "";
  if (hold?.id !== shown.hold?.id) {
    element("number").value = "";
    if (element("message").className === "error") say("");
    if (hold && shown.operator) {
      busyUntil = Math.max(busyUntil, Date.now() + DOUBLE_TAP_MS); // a tap now was aimed at the hold before
      scrollTo(0, 0);
    }
  }
  if (!hold) {
    if (now.look !== shown.look && now.operator) loadPicture(element("stages"), `ball.jpg?${now.look}`);
    return;
  }
  const position = hold.code === "position";
  text("hold-title", `Hold ${hold.id}: ${position ? "did the carousel move?" : "which ball is this?"}`);
  text("reason", hold.reason);
  text("last-pocket", hold.last_number === null ? "the pocket that was read last" : `ball ${hold.last_number}`);
  const { offer, corrects } = hold;
  text("offer", corrects ? `Correct draw ${corrects.sequence} from ${corrects.old} to ${offer}` : `Call ${offer}`);
  text("another", `It is another ball: call ${offer}`);
  text("enter", corrects ? `Correct draw ${corrects.sequence}` : "Call it");
  element("offers").hidden = offer === null;
  element("another").hidden = !corrects;
  element("pocket").hidden = position;
  element("position").hidden = !position;
  if (now.holdKey !== shown.holdKey) showLooks(hold);
}

function showDraws(now) {
  const cell = (number) => make("span", { className: now.draws.includes(number) ? "drawn" : "" }, String(number));
  element("board").replaceChildren(...now.numbers.map(cell));
  text("last", now.draws.at(-1) ?? "–");
  text("order", now.draws.map((number, index) => `${index + 1}:\u00a0${number}`).join(", "));

  // Keep the options that stand, so that an open list does not close. A new game clears a half-typed correction.
  const list = element("sequence");
  if (now.game !== shown.game) {
    element("correct").reset();
    list.replaceChildren(new Option("Choose", ""));
  }
  now.draws.forEach((number, index) => {
    const option = list.options[index + 1] ?? list.appendChild(new Option("", index + 1));
    option.text = `${index + 1}: called as ${number}`;
  });
}

function showNotices(notices) {
  const rows = notices.map((notice) => {
    const button = make("button", { onclick: () => ask({ action: "dismiss", notice: notice.id }, "") }, "Dismiss");
    return make("p", { className: "notice" }, `${new Date(notice.time).toLocaleTimeString()}: ${notice.text} `, button);
  });
  element("notices").replaceChildren(...rows);
}

function show(now) {
  const noticeIds = (state) => String(state.notices?.map((notice) => notice.id) ?? "");
  if (noticeIds(now) !== noticeIds(shown)) showNotices(now.notices ?? []);
  text("waiting", `Not called yet: ${now.waiting?.map((number) => number ?? "a ball in doubt").join(", ")}`);
  element("waiting").hidden = !now.waiting?.length;
  const count = now.draws.length;
  text("state", now.hold ? "held" : now.state);
  text("progress", now.game ? `Game ${now.game}${now.playing ? "" : " (ended)"}: ${count} drawn` : "No game yet");
  text("rereads", count && now.operator && !now.camera_only ? `Reread rate: ${((100 * now.rereads) / count).toFixed(1)}%` : "");
  text("link", now.link ? `The link is down: ${now.link}` : "");
  text("correct-game", now.game);
  element("link").hidden = !now.link;
  text("camera", now.camera ? `Balls may be missed: ${now.camera}` : "");
  text("empty", now.camera_only ? "It is no ball" : "The pocket is empty");
  element("camera").hidden = !now.camera;
  element("watched").hidden = !now.camera_only;
  element("call").hidden = !now.camera_only || !now.playing || Boolean(now.hold);
  element("look").hidden = now.camera_only;
  element("simulated").hidden = !now.simulated;
  element("watching").hidden = now.operator;
  element("correct").hidden = !count;
  for (const part of document.querySelectorAll(".operator")) part.hidden = !now.operator;
  element("start").disabled = now.playing;
  element("pause").disabled = !now.playing || now.paused;
  element("resume").disabled = !now.paused;
  element("end").disabled = !now.playing;
  if (`${now.game} ${now.draws} ${now.numbers}` !== `${shown.game} ${shown.draws} ${shown.numbers}`) showDraws(now);
  showHold(now);
  shown = now;
}

function showLiveness() {
  const stale = Date.now() - heardAt > STALE_MS;
  element("offline").hidden = !stale;
  element("page").inert = stale;
  text("offline-cause", trouble || "The station does not answer; what is shown is old.");
}

async function refresh() {
  try {
    const reply = await fetch("state", { headers: headers(), signal: AbortSignal.timeout(STALE_MS) });
    const body = await reply.json();
    trouble = reply.ok ? "" : body.detail;
    if (reply.ok) {
      show(body);
      heardAt = Date.now();
    }
  } catch {
    trouble = "";
  }
  showLiveness();
  setTimeout(refresh, POLL_MS);
}

async function refreshLiveView() {
  if (shown.camera_only) await loadPicture(element("live"), "live.jpg");
  setTimeout(refreshLiveView, LIVE_MS);
}

// The request is made before the question is put, so it names the hold or game that the operator was asked about.
async function ask(request, done, question) {
  if (Date.now() < busyUntil || (question && !confirm(question))) return false;
  busyUntil = Infinity;
  say("Sending…");
  try {
    const sent = { method: "POST", headers: headers(), body: JSON.stringify(request), signal: AbortSignal.timeout(65000) };
    const reply = await fetch("request", sent);
    const { detail } = await reply.json();
    if (reply.ok) say(done);
    else say(typeof detail === "string" ? detail : detail[0].msg, "error");
    return reply.ok;
  } catch {
    say("The station did not answer. Check whether it was done before you try again.", "error");
    return false;
  } finally {
    busyUntil = Date.now() + DOUBLE_TAP_MS;
  }
}

function steer(action, done, question) {
  element(action).onclick = () => ask({ action, game: shown.game }, done, question?.());
}

function answer(action, done, question) {
  element(action).onclick = () => ask({ action, hold: shown.hold.id }, done, question?.());
}

steer("start", "A new game will start.");
steer("pause", "The game is paused.");
steer("resume", "The game goes on.");
steer("end", "The game has ended.", () => `End game ${shown.game}?`);
answer("look", "Looking again.");
answer("void", "The ball is void.", () => "Void this ball? It will not be called.");
answer("empty", "The pocket counts as empty.", () => "Is there really no ball? If there is one, it will not be called.");
answer("stayed", "Noted: the carousel did not move.");
answer("back", "Noted: the carousel went back, and will turn on.");
answer("moved", "Noted: the carousel moved on.", () =>
  shown.hold.last_number === null ? "" : `Ball ${shown.hold.last_number} will be called now. Is it at the broadcast pocket?`,
);

function answerWith(number) {
  const { id, corrects } = shown.hold;
  ask({ action: "number", hold: id, number }, corrects ? `Draw ${corrects.sequence} is ${number}.` : `${number} will be called.`);
}

element("offer").onclick = () => answerWith(shown.hold.offer);
element("another").onclick = () =>
  ask({ action: "call", game: shown.game, number: shown.hold.offer }, `${shown.hold.offer} will be called.`);
element("pocket").onsubmit = (event) => {
  event.preventDefault();
  answerWith(element("number").valueAsNumber);
};
element("call").onsubmit = async (event) => {
  event.preventDefault();
  const number = element("typed").valueAsNumber;
  if (await ask({ action: "call", game: shown.game, number }, `${number} will be called.`)) element("call").reset();
};
element("correct").onsubmit = async (event) => {
  event.preventDefault();
  const [game, sequence, number] = [shown.game, Number(element("sequence").value), element("truth").valueAsNumber];
  const old = shown.draws[sequence - 1];
  const request = { action: "correct", game, sequence, old, number, reason: element("why").value.trim() };
  const question = `Game ${game}, draw ${sequence} was called as ${old}. Change it to ${number}?`;
  if (await ask(request, `Game ${game}, draw ${sequence}: ${old} is now ${number}.`, question)) element("correct").reset();
};

window.onhashchange = takeToken;
takeToken();
refresh();
refreshLiveView();
setInterval(showLiveness, 200);
