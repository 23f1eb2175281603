"use strict";

const POLL_MS = 300;
const STALE_MS = 2500; // with no answer for this long, the board is no longer live
const RECENT = 4;
const LETTERS = "BINGO";

const element = (id) => document.getElementById(id);
const make = (tag, className, textContent) => Object.assign(document.createElement(tag), { className, textContent });

let shown = null;
let heardAt = 0;
let speaking = new URLSearchParams(location.search).has("speak");

const isBingo = (now) => now.numbers.length === 75 && now.numbers[0] === 1 && now.numbers.at(-1) === 75;
const letterOf = (now, number) => (isBingo(now) ? LETTERS[Math.floor((number - 1) / 15)] : "");

function showNumbers(now) {
  const cells = [];
  for (const number of now.numbers) {
    if (isBingo(now) && number % 15 === 1) cells.push(make("span", "heading", letterOf(now, number)));
    const state = number === now.draws.at(-1) ? "called latest" : now.draws.includes(number) ? "called" : "";
    const cell = make("span", state, number);
    if (!isBingo(now)) cell.style.gridColumn = ((number + 9 + (now.numbers[0] === 0)) % 10) + 1;
    cells.push(cell);
  }
  element("numbers").className = isBingo(now) ? "bingo" : "";
  element("numbers").replaceChildren(...cells);
}

function showCall(now) {
  const last = now.draws.at(-1);
  element("last").textContent = last ?? "–";
  element("letter").textContent = last === undefined ? "" : letterOf(now, last);
  element("recent").replaceChildren(...now.draws.slice(-RECENT - 1, -1).reverse().map((number) => make("li", "", number)));
  element("count").textContent = `${now.draws.length} called`;
  element("ball").hidden = true; // the last ball's picture must not stand beside this number
  if (last === undefined) element("ball").removeAttribute("src");
  else element("ball").src = `/called/${now.game}/${now.draws.length}.jpg?${now.draws}`;
}

// Only what is new is spoken, so a page that has just opened stays silent.
function speak(now, before) {
  const said = (number) => `${letterOf(now, number)} ${number}`.trim();
  const known = now.game === before.game ? before.draws : [];
  now.draws.forEach((number, index) => {
    if (known[index] === number) return;
    const words = index < known.length ? `Correction: ${said(number)}, not ${said(known[index])}` : said(number);
    speechSynthesis.speak(new SpeechSynthesisUtterance(words));
  });
}

function show(now) {
  const states = { paused: "paused", "waiting for a game": now.game ? "game over" : "waiting for a game" };
  element("state").textContent = [states[now.state], now.simulated && "simulation"].filter(Boolean).map((words) => `· ${words}`).join(" ");
  if (`${now.game} ${now.draws} ${now.numbers}` !== `${shown?.game} ${shown?.draws} ${shown?.numbers}`) {
    showNumbers(now);
    showCall(now);
    if (shown && speaking) speak(now, shown);
  }
  shown = now;
}

function showLiveness() {
  element("offline").hidden = Date.now() - heardAt < STALE_MS && shown.live;
}

async function refresh() {
  const reply = await fetch("/state", { signal: AbortSignal.timeout(STALE_MS) }).catch(() => null);
  const now = reply?.ok && (await reply.json().catch(() => null));
  if (now) {
    show(now);
    heardAt = Date.now();
  }
  showLiveness();
  setTimeout(refresh, POLL_MS);
}

element("ball").onload = () => (element("ball").hidden = false);
element("speak").hidden = !window.speechSynthesis;
element("speak").setAttribute("aria-pressed", speaking);
element("speak").onclick = () => {
  speaking = !speaking;
  element("speak").setAttribute("aria-pressed", speaking);
  if (!speaking) speechSynthesis.cancel();
};
refresh();
setInterval(showLiveness, 250);
