// The model in use, the shadow's tally, and the buttons that change the model.

import { sendModel } from "./client.js";
import { say, unsay } from "./messages.js";
import { element, text } from "./page.js";

export function showModel({ model }) {
  element("model").hidden = !model;
  if (!model) return;
  text("in-use", `The station reads with ${model.in_use}.`);
  text("next-model", model.next ? `${model.next} takes over when this game ends.` : "");
  text("tally", model.tally ?? "");
  text("model-back", `Change back to ${model.way_back}`);
  element("model-back").hidden = !model.way_back;
  element("model-shadow").hidden = !model.tally;
}

// A model that fails its check takes over only if the operator says so a second time.
async function change(to, file, force = false) {
  unsay("model");
  const checking = say("Checking the model on the latest pictures…", "sending", "model");
  const answer = await sendModel({ to, name: file?.name ?? "", force }, file);
  checking.remove();
  say(answer.detail, answer.ok ? "done" : "error", "model");
  if (answer.can_force && confirm(`${answer.detail}\n\nChange to it all the same?`)) await change(to, file, true);
}

element("model-back").onclick = () => change("earlier");
element("model-shadow").onclick = () => change("shadow");
element("model-choose").onclick = () => element("model-file").click();
element("model-file").onchange = async ({ target }) => {
  if (target.files.length) await change("file", target.files[0]);
  target.value = "";
};
