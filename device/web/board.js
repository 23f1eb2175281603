// The flashboard. Televisions keep old browsers, so this file holds to what Chromium 69 and Safari 12 know.
"use strict";

const POLL_MS = 300;
const STALE_MS = 2500; // with no answer for this long, the board is no longer live
const LAST_CALL_MS = 5000; // a game's last call stays for this long, even if the next game has begun
const RECENT = 4;
const LETTERS = "BINGO";

const element = (id) => document.getElementById(id);
const make = (tag, className, textContent) => Object.assign(document.createElement(tag), { className, textContent });
const lastOf = (list) => list[list.length - 1];

let shown = null;
let heardAt = 0;
let calledAt = 0;

const isBingo = (now) => now.numbers.length === 75 && now.numbers[0] === 1 && lastOf(now.numbers) === 75;
const letterOf = (now, number) => (isBingo(now) ? LETTERS[Math.floor((number - 1) / 15)] : "");
const callsKey = (now) => `${now.game} ${now.sequences} ${now.draws} ${now.numbers}`;
const callsOf = (now) => new Map(now.sequences.map((sequence, index) => [sequence, now.draws[index]]));

function fill(id, children) {
  element(id).textContent = "";
  element(id).append(...children);
}

function showNumbers(now) {
  const firstColumn = now.numbers[0] === 0 ? 0 : 1; // the last digit of the numbers in it
  const cells = [];
  for (const number of now.numbers) {
    if (isBingo(now) && number % 15 === 1) cells.push(make("span", "heading", letterOf(now, number)));
    const cell = make("span", now.draws.includes(number) ? "called" : "", number);
    if (number === lastOf(now.draws)) cell.className = "called latest";
    if (now.shown.includes(number)) cell.className = "called lit";
    if (!isBingo(now)) cell.style.gridColumn = ((number - firstColumn) % 10) + 1;
    cells.push(cell);
  }
  fill("numbers", cells);
}

function showCall(now) {
  const last = lastOf(now.draws);
  const recent = now.draws.slice(-RECENT - 1, -1).reverse();
  element("last").textContent = last === undefined ? "–" : last;
  element("letter").textContent = last === undefined ? "" : letterOf(now, last);
  fill("recent", recent.map((number) => make("li", "", number)));
  element("count").textContent = `${now.draws.length} called`;
  element("ball").hidden = true; // the last ball's picture must not stand beside this number
  if (last === undefined) element("ball").removeAttribute("src");
  else element("ball").src = `/called/${now.game}/${lastOf(now.sequences)}.jpg?${now.draws}`;
}

function announceChanges(now, before) {
  const named = (number) => `${letterOf(now, number)} ${number}`.trim();
  const calls = callsOf(now);
  const known = now.game === before.game ? callsOf(before) : new Map();
  for (const [sequence, number] of known) {
    if (!calls.has(sequence)) sayCorrection(named(number));
  }
  for (const [sequence, number] of calls) {
    if (!known.has(sequence)) say(named(number));
    else if (known.get(sequence) !== number) sayCorrection(named(known.get(sequence)), named(number));
  }
}

function showState(now) {
  const remarks = [];
  if (now.state === "paused") remarks.push(now.checking ? "checking a claim" : "paused");
  if (now.state === "waiting for a game") remarks.push(now.game ? "game over" : now.state);
  if (now.simulated) remarks.push("simulation");
  element("state").textContent = remarks.map((words) => `· ${words}`).join(" ");
}

function show(now) {
  const hasNews = !shown || callsKey(now) !== callsKey(shown);
  element("board").className = `${isBingo(now) ? "bingo" : ""} ${now.stage ? "staged" : ""}`;
  showState(now);
  showStage(now);
  showClaim(now);
  if (hasNews || now.shown.join() !== shown.shown.join()) showNumbers(now);
  if (hasNews) {
    showCall(now);
    if (shown) announceChanges(now, shown); // a page that has just opened stays silent
    if (shown && now.draws.length) calledAt = Date.now();
  }
  shown = now;
}

// The next game can start between two polls. The one before it is then shown to its end first.
function gameToShow(now) {
  if (!shown || !now.previous || now.previous.game < shown.game) return now;
  const ended = Object.assign({}, now, now.previous, { state: "waiting for a game" });
  const hasNews = callsKey(ended) !== callsKey(shown);
  return hasNews || Date.now() - calledAt < LAST_CALL_MS ? ended : now;
}

function showLiveness() {
  element("offline").hidden = Date.now() - heardAt < STALE_MS && shown.live;
}

// In these browsers, fetch cannot be given a time limit.
function refresh() {
  const request = new XMLHttpRequest();
  request.open("GET", "/state");
  request.responseType = "json";
  request.timeout = STALE_MS;
  request.onloadend = () => {
    setTimeout(refresh, POLL_MS);
    if (request.status === 200 && request.response) {
      show(gameToShow(request.response));
      heardAt = Date.now();
    }
    showLiveness();
  };
  request.send();
}

element("ball").onload = () => (element("ball").hidden = false);
refresh();
setInterval(showLiveness, 250);
