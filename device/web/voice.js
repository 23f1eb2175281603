// The flashboard's voice, and its controls. Like board.js, it holds to what Chromium 69 and Safari 12 know.
"use strict";

// "locked" is on, but not yet heard: most browsers stay silent until the page has been touched.
const VOICE_LABELS = { off: "Speak", locked: "Tap for sound", on: "Speak" };
// A voice says digits in its own language. These are the only other words: "correction", "not" and "taken back".
const WORDS = {
  en: ["Correction", "not", "is taken back"],
  de: ["Korrektur", "nicht", "wird zurückgenommen"],
  es: ["Corrección", "no", "queda anulado"],
  fr: ["Correction", "et non", "est annulé"],
  it: ["Correzione", "non", "è annullato"],
  nl: ["Correctie", "niet", "vervalt"],
  pt: ["Correção", "não", "foi anulado"],
};

const voiceButton = document.getElementById("speak");
const languageList = document.getElementById("language");
const voiceList = document.getElementById("voice");
let voice = "off";

const voicesOfLanguage = () => speechSynthesis.getVoices().filter((each) => each.lang === languageList.value);

function setVoice(state) {
  voice = state;
  voiceButton.className = state;
  voiceButton.textContent = VOICE_LABELS[state];
  voiceButton.setAttribute("aria-pressed", state === "on");
  document.getElementById("voices").hidden = state === "off" || !languageList.length;
}

function say(words) {
  if (voice === "off") return;
  const utterance = new SpeechSynthesisUtterance(words);
  const chosen = voicesOfLanguage().find((each) => each.name === voiceList.value);
  if (chosen) Object.assign(utterance, { voice: chosen, lang: chosen.lang });
  utterance.onstart = () => {
    if (voice === "locked") setVoice("on");
  };
  speechSynthesis.speak(utterance);
}

// With no `call` in its place, the old one is taken back.
function sayCorrection(old, call) {
  const [correction, not, takenBack] = WORDS[languageList.value.slice(0, 2)] || WORDS.en;
  say(call ? `${correction}: ${call}, ${not} ${old}` : `${correction}: ${old} ${takenBack}`);
}

// Fill a list, and choose the first of the `wanted` names that it has.
function offer(list, names, wanted) {
  list.textContent = "";
  list.append(...Array.from(new Set(names)).sort().map((name) => new Option(name, name)));
  list.value = wanted.find((name) => names.includes(name)) || names[0];
}

function offerVoices() {
  const languages = speechSynthesis.getVoices().map((each) => each.lang);
  const english = languages.find((language) => language.startsWith("en"));
  offer(languageList, languages, [localStorage.language, navigator.language, english]);
  offer(voiceList, voicesOfLanguage().map((each) => each.name), [localStorage.voice]);
  setVoice(voice);
}

function chooseVoice() {
  localStorage.language = languageList.value;
  localStorage.voice = voiceList.value;
  offerVoices();
  say("1, 2, 3");
}

function turnVoiceOn() {
  setVoice("on");
  say(""); // Safari lets a page speak only once it has done so during a tap
}

function turnVoiceOff() {
  setVoice("off");
  speechSynthesis.cancel();
}

function unlockVoice(event) {
  if (voice === "locked" && event.target !== voiceButton) turnVoiceOn();
}

if (window.speechSynthesis) {
  setVoice(new URLSearchParams(location.search).has("speak") ? "locked" : "off");
  offerVoices();
  speechSynthesis.onvoiceschanged = offerVoices;
  languageList.onchange = chooseVoice;
  voiceList.onchange = chooseVoice;
  voiceButton.hidden = false;
  voiceButton.onclick = () => (voice === "on" ? turnVoiceOff() : turnVoiceOn());
  document.getElementById("board").onclick = unlockVoice;
  document.onkeydown = unlockVoice; // a remote control
}
