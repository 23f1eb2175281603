// The flashboard's voice, and its button. Like board.js, it holds to what Chromium 69 and Safari 12 know.
"use strict";

// "locked" is on, but not yet heard: most browsers stay silent until the page has been touched.
const VOICE_LABELS = { off: "Speak", locked: "Tap for sound", on: "Speak" };

const voiceButton = document.getElementById("speak");
let voice = "off";

function setVoice(state) {
  voice = state;
  voiceButton.className = state;
  voiceButton.textContent = VOICE_LABELS[state];
  voiceButton.setAttribute("aria-pressed", state === "on");
}

function say(words) {
  if (voice === "off") return;
  const utterance = new SpeechSynthesisUtterance(words);
  utterance.onstart = () => {
    if (voice === "locked") setVoice("on");
  };
  speechSynthesis.speak(utterance);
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
  voiceButton.hidden = false;
  voiceButton.onclick = () => (voice === "on" ? turnVoiceOff() : turnVoiceOn());
  document.getElementById("board").onclick = unlockVoice;
  document.onkeydown = unlockVoice; // a remote control
}
