// The flashboard's stage and claims. Like board.js, it holds to what Chromium 69 and Safari 12 know.
"use strict";

const WAY_MS = 1500; // a pattern that can be won in several ways shows each for this long

function showStage(now) {
  const stage = now.stages[now.stage - 1];
  element("stage").hidden = !stage;
  if (!stage) return;
  element("stage").className = now.checking ? "checking" : "";
  element("stage-name").textContent = now.checking ? `Claim: ${stage.name}` : stage.name;
  element("prize").textContent = stage.prize;
  fill("pattern", [drawPattern(stage.balls, stage.ways[Math.floor(Date.now() / WAY_MS) % stage.ways.length])]);
}

// The card that was checked last takes the place of the board.
function showClaim(now) {
  const claim = lastOf(now.claims);
  element("claim").hidden = !claim;
  element("numbers").hidden = Boolean(claim);
  if (!claim) return;
  const winners = now.claims.filter((each) => each.win).length;
  fill("card", [drawClaim(claim, now)]);
  element("card-name").textContent = claim.card ? `Card ${claim.card}` : "Bought card";
  element("verdict").textContent = claim.verdict;
  element("verdict").className = claim.win ? "win" : "";
  element("winners").textContent = winners && now.claims.length > 1 ? `Winners so far: ${winners}` : "";
}
