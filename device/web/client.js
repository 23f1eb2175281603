// What the monitor asks of the station, and the token with which it asks.

export const STALE_MS = 2000; // with no answer for this long, the page is no longer live
const REQUEST_MS = 65000; // a little longer than the station lets a request wait

let offeredToken = null;

const headers = (token = localStorage.token ?? "") => ({ "Content-Type": "application/json", "X-Token": token });

// Keep the token out of the address bar, where a hall's cameras and visitors would see it.
export function takeToken() {
  if (!location.hash) return;
  offeredToken = location.hash.slice(1);
  history.replaceState(null, "", "/");
}

async function stateFor(token) {
  const reply = await fetch("state", { headers: headers(token), signal: AbortSignal.timeout(STALE_MS) });
  const body = await reply.json();
  return reply.ok ? { state: body } : { trouble: body.detail };
}

// Any link may have a fragment, so one replaces the token only once the station has accepted it.
async function tryOfferedToken() {
  const token = offeredToken;
  const { state } = await stateFor(token);
  if (state?.operator) localStorage.token = token;
  if (state && token === offeredToken) offeredToken = null;
}

// Return the station's `state`, or the `trouble` that it gives in its place, or neither.
export async function fetchState() {
  try {
    if (offeredToken) await tryOfferedToken();
    return await stateFor();
  } catch {
    return {};
  }
}

async function refusalIn(reply) {
  const { detail } = await reply.json();
  return typeof detail === "string" ? detail : detail[0].msg.replace("Value error, ", "");
}

// Return what an address answers, or null.
export async function fetchJson(address) {
  try {
    const reply = await fetch(address, { headers: headers() });
    return reply.ok ? await reply.json() : null;
  } catch {
    return null;
  }
}

// Save a file, which needs the token that a link cannot send. Return why not, or null.
export async function download(address, name) {
  try {
    const reply = await fetch(address, { headers: headers() });
    if (!reply.ok) return await refusalIn(reply);
    Object.assign(document.createElement("a"), { href: URL.createObjectURL(await reply.blob()), download: name }).click();
    return null;
  } catch {
    return "the station did not answer";
  }
}

// Return why a request may not have been carried out, or null if it was.
export async function send(address, request) {
  try {
    const signal = AbortSignal.timeout(REQUEST_MS);
    const reply = await fetch(address, { method: "POST", headers: headers(), body: JSON.stringify(request), signal });
    return reply.ok ? null : await refusalIn(reply);
  } catch {
    return "the station did not answer; check whether it was done before you try again";
  }
}

// Return the station's `detail` on a change of model, and whether it is `ok`. The check takes as long as it takes.
export async function sendModel(query, file) {
  try {
    const options = { method: "POST", headers: { ...headers(), "Content-Type": "application/octet-stream" }, body: file };
    const reply = await fetch(`model?${new URLSearchParams(query)}`, options);
    return { ok: reply.ok, ...(await reply.json()) };
  } catch {
    return { detail: "The station did not answer; check which model is in use before you try again." };
  }
}

// Pictures need the token, which an <img> cannot send.
export async function loadPicture(image, address) {
  image.wanted = address;
  try {
    const reply = await fetch(address, { headers: headers() });
    const picture = await reply.blob();
    if (image.wanted !== address) return;
    URL.revokeObjectURL(image.src);
    image.hidden = reply.status !== 200;
    if (!image.hidden) image.src = URL.createObjectURL(picture);
  } catch {
    if (image.wanted === address) image.wanted = null; // the next state asks for it again
  }
}

// Show the picture at an address, or none. The one before goes at once, so that it never stands under a new caption.
export function showPicture(image, address) {
  if (address === image.wanted) return;
  image.hidden = true;
  image.wanted = address;
  if (address) loadPicture(image, address);
}
