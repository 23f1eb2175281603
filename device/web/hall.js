// What `numbra hall` adds to the monitor: its menu, and the panels for sharing, cards and reports.

import { download, fetchJson } from "./client.js";
import { say, unsay } from "./messages.js";
import { element, keepChildren, make, onSubmit, text } from "./page.js";
import { showSetUp, wireSetUp } from "./setup.js";

const PANELS = ["sharing", "cards", "reports"];
const LAST_SERIES = 99;
const BLIND = "No ball is called while the camera is being set up. Go on?";

// Open one panel, or none.
function openPanel(wanted) {
  for (const panel of PANELS) {
    element(panel).hidden = panel !== wanted;
    element(`open-${panel}`).ariaPressed = panel === wanted;
  }
}

function showSharing({ shared, addresses }) {
  text("share", shared ? "Stop sharing" : "Share with the room's network");
  element("no-network").hidden = !shared || addresses.length > 0;
  keepChildren(element("addresses"), addresses.map(({ url }) => url), (index) => {
    const { url, network, code } = addresses[index];
    const caption = make("figcaption", {}, make("strong", {}, url), make("small", {}, network));
    return make("figure", {}, make("img", { src: code, alt: `A QR code for ${url}` }), caption);
  });
}

export function showHall(now, before) {
  const { hall } = now;
  element("menu").hidden = !hall || hall.setting_up;
  element("game").hidden = Boolean(hall?.setting_up);
  showSetUp(now);
  if (!hall || hall.setting_up || (now.playing && !before?.playing)) openPanel(null);
  if (!hall) return;
  text("product", (document.title = "numbra hall"));
  text("journal", hall.journal);
  showSharing(hall);
}

async function save(address, name) {
  unsay("save");
  const making = say(`Making ${name}…`, "sending", "save");
  const refusal = await download(address, name);
  making.remove();
  if (refusal) say(`${name}: ${refusal}`, "error", "save");
  else say(`${name} is in your downloads.`, "done", "save");
  return !refusal;
}

// Each printing takes the next series, so that no card is in the room twice by mistake.
async function printCards() {
  const [balls, count, series] = ["card-balls", "card-count", "series"].map((id) => Number(element(id).value));
  const address = `hall/cards.pdf?${new URLSearchParams({ balls, count, series })}`;
  if (await save(address, `cards-${balls}-series-${series}.pdf`)) {
    localStorage.series = (series % LAST_SERIES) + 1;
    element("series").value = localStorage.series;
  }
}

async function listNights() {
  const nights = (await fetchJson("hall/nights")) ?? [];
  const lines = nights.map(({ name, games }) => {
    const [, day, hour, minute] = name.match(/night-(.*)-(..)(..)/);
    const button = make("button", {}, `Save the report of ${day}, from ${hour}:${minute}`);
    button.onclick = () => save(`hall/report.html?night=${name}`, `${name}.html`);
    return make("p", {}, button, games === 1 ? " 1 game" : ` ${games} games`);
  });
  element("nights").replaceChildren(...(lines.length ? lines : [make("p", {}, "No game has been played yet.")]));
}

// `ask` sends a request, and `state` returns the station's state as it is shown.
export function wireHall(ask, state) {
  const change = (settings, name, question) => ask(settings, { name, question, address: "hall" });
  for (const panel of PANELS) element(`open-${panel}`).onclick = () => openPanel(element(panel).hidden ? panel : null);
  element("open-reports").addEventListener("click", listNights);
  element("open-setup").onclick = () => change({ setting_up: true }, "The camera", state().playing && BLIND);
  element("open-board").onclick = () => open("board", "flashboard", "popup,width=1280,height=720");
  element("share").onclick = () => change({ shared: !state().hall.shared }, "Sharing");
  element("series").value = localStorage.series ?? 1;
  onSubmit("cards", printCards);
  wireSetUp(change);
}
