"use strict";

const element = (id) => document.getElementById(id);
let shown = {};

// Keep the token out of the address bar, where a hall's cameras and visitors would see it.
function takeToken() {
  if (location.hash) {
    sessionStorage.token = location.hash.slice(1);
    history.replaceState(null, "", "/");
  }
}

function show(now) {
  const text = (id, words) => (element(id).textContent = words);
  const count = now.draws.length;
  text("state", now.state);
  text("last", now.draws.at(-1) ?? "–");
  text("progress", now.game ? `Game ${now.game}${now.playing ? "" : " (ended)"}: ${count} drawn` : "No game yet");
  text("rereads", count ? `Reread rate: ${((100 * now.rereads) / count).toFixed(1)}%` : "");
  text("order", now.draws.map((number, index) => `${index + 1}:\u00a0${number}`).join(", "));
  text("reason", now.hold?.reason ?? "");
  element("simulated").hidden = !now.simulated;
  element("hold").hidden = !now.hold;
  if (now.hold?.id !== shown.hold?.id) element("number").value = "";
  element("start").disabled = now.playing;
  element("pause").disabled = !now.playing || now.paused;
  element("resume").disabled = !now.paused;
  element("end").disabled = !now.playing;
  element("board").replaceChildren(
    ...now.numbers.map((number) =>
      Object.assign(document.createElement("span"), {
        textContent: number,
        className: now.draws.includes(number) ? "drawn" : "",
      }),
    ),
  );
  if (now.look !== shown.look || now.hold?.id !== shown.hold?.id) element("stages").src = `ball.jpg?${Date.now()}`;
  shown = now;
}

async function refresh() {
  try {
    const reply = await fetch("state");
    const body = await reply.json();
    if (reply.ok) show(body);
    else element("state").textContent = body.detail;
  } catch {
    element("state").textContent = "The station does not answer; what is shown may be old.";
  }
  setTimeout(refresh, 400);
}

async function ask(request) {
  const headers = { "Content-Type": "application/json", "X-Token": sessionStorage.token ?? "" };
  element("message").textContent = "";
  try {
    const reply = await fetch("request", { method: "POST", headers, body: JSON.stringify(request) });
    const { detail } = await reply.json();
    if (!reply.ok) element("message").textContent = typeof detail === "string" ? detail : detail[0].msg;
  } catch {
    element("message").textContent = "The station does not answer.";
  }
}

for (const action of ["start", "pause", "resume"]) element(action).onclick = () => ask({ action });
element("end").onclick = () => confirm("End this game?") && ask({ action: "end" });
element("look").onclick = () => ask({ action: "look", hold: shown.hold.id });
element("void").onclick = () => {
  const hold = shown.hold.id;
  if (confirm("Void this ball? It will not be called.")) ask({ action: "void", hold });
};
element("hold").onsubmit = (event) => {
  event.preventDefault();
  ask({ action: "number", hold: shown.hold.id, number: element("number").valueAsNumber });
};
element("correct").onsubmit = (event) => {
  event.preventDefault();
  const [sequence, number] = ["sequence", "truth"].map((id) => element(id).valueAsNumber);
  ask({ action: "correct", game: shown.game, sequence, number });
};
element("stages").onload = () => (element("stages").hidden = false);
window.onhashchange = takeToken;
takeToken();
refresh();
