// Show the station's state on the monitor.

import { showClaim } from "./claim.js";
import { showPicture } from "./client.js";
import { showHall } from "./hall.js";
import { say, unsay } from "./messages.js";
import { showModel } from "./model.js";
import { element, keepChildren, make, text } from "./page.js";
import { showPlanner } from "./planner.js";

function showNotice(id, words) {
  text(id, words || "");
  element(id).hidden = !words;
}

function showStages(look, subject) {
  text("stages-title", `How the reader saw ${subject}`);
  element("no-stages").hidden = Boolean(look);
  showPicture(element("stages"), look && `looks/${look}/stages.jpg`);
}

function showLooks(hold) {
  const list = element("looks");
  const nameOf = (look, index) => {
    if (hold.code !== "position") return `Look ${index + 1}`;
    return look.stop === null ? "Now" : "Before";
  };
  const keys = hold.looks.map((look) => `${hold.id} ${look.id}`);
  const buttons = keepChildren(list, keys, () => make("button", {}, make("img", { alt: "" }), make("span", {})));
  const choose = (index) => (list.chosen = { index, among: String(keys) });
  if (list.chosen?.among !== String(keys)) choose(keys.length - 1);
  hold.looks.forEach((look, index) => {
    const button = buttons[index];
    showPicture(button.firstChild, `looks/${look.id}/ball.jpg`);
    button.lastChild.textContent = nameOf(look, index);
    button.setAttribute("aria-pressed", index === list.chosen.index);
    button.onclick = () => {
      choose(index);
      showLooks(hold);
    };
  });
  const look = hold.looks[list.chosen.index];
  const name = look && nameOf(look, list.chosen.index);
  text("caption", look ? `${name}: ${look.number ?? look.reason}` : "No picture of this ball was kept.");
  showPicture(element("ball"), look && `looks/${look.id}/ball.jpg`);
  showStages(look?.id, `the ball of hold ${hold.id}${look ? ` (${name})` : ""}`);
}

function showHold(hold) {
  const { offer, corrects } = hold;
  const position = hold.code === "position";
  element("hold").dataset.about = hold.id;
  text("hold-title", `Hold ${hold.id}: ${position ? "did the carousel move?" : "which ball is this?"}`);
  text("reason", hold.reason);
  text("last-pocket", hold.last_number === null ? "the pocket that was read last" : `ball ${hold.last_number}`);
  text("offer", corrects ? `Correct draw ${corrects.sequence} from ${corrects.old} to ${offer}` : `Call ${offer}`);
  text("another", `It is another ball: call ${offer}`);
  text("enter", corrects ? `Correct draw ${corrects.sequence}` : "Call it");
  element("offers").hidden = offer === null;
  element("another").hidden = !corrects;
  element("pocket").hidden = position;
  element("position").hidden = !position;
  showLooks(hold);
}

function showDraws(now) {
  const cells = keepChildren(element("board"), now.numbers, (index) => make("span", {}, String(now.numbers[index])));
  for (const cell of cells) {
    cell.classList.toggle("drawn", now.draws.includes(Number(cell.dataset.key)));
    cell.classList.toggle("lit", now.shown.includes(Number(cell.dataset.key)));
  }
  text("last", now.draws.at(-1) ?? "–");
  text("order", now.draws.map((number, index) => `${now.sequences[index]}:\u00a0${number}`).join(", "));
  for (const list of document.querySelectorAll("#amend select")) {
    const options = keepChildren(list, now.sequences, (index) => new Option("", now.sequences[index]));
    options.forEach((option, index) => {
      const label = `${now.sequences[index]}: called as ${now.draws[index]}`;
      if (option.text !== label) option.text = label;
    });
  }
}

function showNotices(now) {
  const notices = now.notices ?? [];
  const keys = notices.map((notice) => `${notice.id} ${notice.time}`);
  keepChildren(element("notices"), keys, (index) => {
    const { id, time, text: words } = notices[index];
    const line = make("span", {}, `${new Date(time).toLocaleTimeString()}: ${words}`);
    return make("p", { className: "notice" }, line, make("button", { value: id }, "Dismiss"));
  });
  const waiting = (now.waiting ?? []).map((number) => number ?? "a ball in doubt").join(", ");
  showNotice("waiting", waiting && `Not called yet: ${waiting}`);
  const faulty = /^(fault|stopped):/.test(now.state) && !now.camera;
  showNotice("fault", faulty ? now.state : null); // the header has no room for the cause
  showNotice("link", now.link && `The link is down: ${now.link}`);
  showNotice("camera", now.camera && (now.playing || !now.hall?.setting_up) && `Balls may be missed: ${now.camera}`);
  element("watching").hidden = now.operator;
}

function showGame(now) {
  const count = now.draws.length;
  const rereads = count && now.operator && !now.camera_only;
  text("state", now.hold ? "held" : now.state);
  text("progress", now.game ? `${count} drawn in game ${now.game}${now.playing ? "" : " (ended)"}` : "No game yet");
  text("rereads", rereads ? `Reread rate: ${((100 * now.rereads) / count).toFixed(1)}%` : "");
  element("simulated").hidden = !now.simulated;
}

function showControls(now) {
  for (const part of document.querySelectorAll(".operator")) part.hidden = !now.operator;
  for (const part of document.querySelectorAll(".game")) part.textContent = now.game;
  text("empty", now.camera_only ? "It is no ball" : "The pocket is empty");
  element("watched").hidden = !now.camera_only;
  element("call").hidden = !now.camera_only || !now.playing;
  element("missed").disabled = Boolean(now.hold);
  element("look").hidden = now.camera_only;
  element("amend").hidden = !now.draws.length;
  element("claim").disabled = !now.playing || now.checking;
  element("start").disabled = now.playing || Boolean(now.hall?.setting_up);
  element("pause").disabled = !now.playing || now.paused;
  element("resume").disabled = !now.paused || now.checking;
  element("end").disabled = !now.playing;
  element("reopen").disabled = !now.can_reopen;
}

// What was typed for one ball or game must not count for the next, and nor must the keys that are still to come.
function abandon(id, cause) {
  const form = element(id);
  const typed = [...form.querySelectorAll("input")].map((field) => field.value).filter(Boolean);
  if (typed.length) say(`${cause}, so what you typed (${typed.join(", ")}) was not sent.`, "error", id);
  if (form.contains(document.activeElement)) document.activeElement.blur();
  form.reset();
}

function abandonTyping(now, before) {
  if (now.hold?.id !== before.hold?.id) {
    if (now.hold) unsay("hold");
    if (now.hold) abandon("call", `Hold ${now.hold.id} opened`);
    if (before.hold) abandon("pocket", `Hold ${before.hold.id} is over`);
    element("hold").querySelector(":focus")?.blur();
  }
  if (now.game !== before.game || (before.playing && !now.playing)) abandon("call", `Game ${before.game} ended`);
  if (now.game !== before.game) {
    abandon("correct", `Game ${now.game} started`);
    abandon("undo", `Game ${now.game} started`);
  }
}

export function show(now, before) {
  if (before) abandonTyping(now, before);
  showGame(now);
  showNotices(now);
  showControls(now);
  showDraws(now);
  showPlanner(now, before);
  showClaim(now, before);
  showHall(now, before);
  showModel(now);
  element("hold").hidden = !now.hold;
  element("reading").hidden = !now.operator || !(now.hold || (now.draws.length && !now.hall));
  if (now.hold) showHold(now.hold);
  else if (!now.hall) showStages(now.look, `the last call, ${now.draws.at(-1)}`);
  if (now.hold && now.hold.id !== before?.hold?.id) scrollTo(0, 0);
}
