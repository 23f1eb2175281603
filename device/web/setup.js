// Set the hall's camera up: choose it, draw a box round the holder, and try a ball.

import { fetchJson, loadPicture } from "./client.js";
import { element, keepChildren, onSubmit, text } from "./page.js";

const PREVIEW_MS = 150;
const TRIAL_MS = 500;
const LIST_MS = 3000; // a webcam that is plugged in appears by itself
const LEAST_SIDE = 32; // of a box, in the camera's pixels

let hall = null;
let webcams = [];
let dragFrom = null;

function showBox(region) {
  const box = element("box");
  box.hidden = !region || !hall.size;
  if (box.hidden) return;
  const [left, top, width, height] = region.map((pixels, index) => `${(100 * pixels) / hall.size[index % 2]}%`);
  Object.assign(box.style, { left, top, width, height });
}

function showCameras() {
  const choices = [...webcams];
  if (!choices.some(([device]) => device === hall.device)) {
    const unlisted = typeof hall.device === "number" ? `Camera ${hall.device}` : hall.device;
    choices.unshift(["", unlisted ?? (webcams.length ? "Choose one" : "No webcam is found")]);
  }
  const list = element("cameras");
  keepChildren(list, choices, (index) => new Option(choices[index][1], choices[index][0]));
  if (document.activeElement !== list) list.value = webcams.some(([device]) => device === hall.device) ? hall.device : "";
}

export function showSetUp(now) {
  hall = now.hall;
  element("setup").hidden = !hall?.setting_up;
  if (element("setup").hidden) return;
  element("stream").hidden = now.simulated;
  element("mirror").ariaPressed = hall.mirror;
  element("whole").disabled = !hall.region;
  element("set-up").disabled = hall.device === null;
  showCameras();
  if (!dragFrom) showBox(hall.region);
}

// Do something again and again while the camera is being set up.
async function repeat(act, pauseMs) {
  const isDue = hall?.setting_up;
  if (isDue) await act();
  setTimeout(() => repeat(act, pauseMs), isDue ? pauseMs : PREVIEW_MS);
}

async function showTrial() {
  const trial = await fetchJson("hall/trial");
  text("trial", trial?.words ?? "");
  element("trial").classList.toggle("win", Boolean(trial?.is_good));
}

// Return the pixel of the camera's picture that is under a pointer.
function pixelAt({ clientX, clientY }) {
  const { left, top, width, height } = element("preview").getBoundingClientRect();
  const shares = [(clientX - left) / width, (clientY - top) / height];
  return shares.map((share, axis) => Math.round(Math.min(Math.max(share, 0), 1) * hall.size[axis]));
}

function draggedRegion(pointer) {
  const [[x0, y0], [x1, y1]] = [dragFrom, pixelAt(pointer)];
  return [Math.min(x0, x1), Math.min(y0, y1), Math.abs(x1 - x0), Math.abs(y1 - y0)];
}

// `change` sends the settings that change, under a name for its message.
export function wireSetUp(change) {
  const frame = element("frame");
  frame.onpointerdown = (pointer) => {
    if (!hall.size) return;
    frame.setPointerCapture(pointer.pointerId);
    dragFrom = pixelAt(pointer);
  };
  frame.onpointermove = (pointer) => dragFrom && hall.size && showBox(draggedRegion(pointer));
  frame.onpointercancel = () => (dragFrom = null);
  frame.onpointerup = (pointer) => {
    const region = dragFrom && hall.size && draggedRegion(pointer);
    dragFrom = null;
    if (region && Math.min(region[2], region[3]) >= LEAST_SIDE) change({ region }, "The box");
  };
  element("cameras").onchange = ({ target }) => {
    target.blur();
    if (target.value) change({ device: Number(target.value) }, "The camera");
  };
  onSubmit("stream", async () => {
    if (await change({ device: element("address").value }, "The stream")) element("stream").reset();
  });
  element("mirror").onclick = () => change({ mirror: !hall.mirror }, "Mirroring");
  element("whole").onclick = () => change({ region: null }, "The box");
  element("set-up").onclick = () => change({ setting_up: false }, "The camera");
  repeat(() => loadPicture(element("preview"), "hall/camera.jpg"), PREVIEW_MS);
  repeat(showTrial, TRIAL_MS);
  repeat(async () => (webcams = (await fetchJson("hall/cameras")) ?? []), LIST_MS);
}
