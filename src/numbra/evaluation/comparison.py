"""Compare two runs on the same cases, and say in plain words what the counts show."""

from dataclasses import asdict, dataclass
from itertools import pairwise
from statistics import mode
from typing import Any

from scipy.stats import binomtest

from numbra.datasets.labels import is_trusted
from numbra.evaluation.scoring import Outcome, Run

SIGNIFICANT = 0.05
FEWEST_DIFFERENCES = 6  # fewer cannot reach SIGNIFICANT, however they fall


@dataclass(frozen=True)
class Paired:
    """How one outcome falls on the same cases, with McNemar's exact two-sided test of the two that differ."""

    both: int
    only_a: int
    only_b: int
    neither: int
    p: float

    @classmethod
    def of(cls, a: list[bool], b: list[bool]) -> "Paired":
        pairs = list(zip(a, b, strict=True))
        both, only_a, only_b, neither = (pairs.count((x, y)) for x in (True, False) for y in (True, False))
        p = float(binomtest(only_a, only_a + only_b).pvalue) if only_a + only_b else 1.0
        return cls(both, only_a, only_b, neither, p)

    @property
    def clear_lead(self) -> int:
        """1 if A has the outcome more often, beyond chance; -1 if B has; else 0."""
        return 0 if self.p >= SIGNIFICANT else 1 if self.only_a > self.only_b else -1


@dataclass(frozen=True)
class Comparison:
    a: str
    b: str
    on_right: Paired
    on_wrong: Paired
    winner: str | None
    verdict: str

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def compare_runs(a: Run, b: Run) -> Comparison:
    right, wrong = (
        Paired.of(*([result.outcome is outcome for result in run.judged] for run in (a, b)))
        for outcome in (Outcome.RIGHT, Outcome.WRONG)
    )
    winner, verdict = judge(a.reader.name, b.reader.name, right, wrong)
    if silent := [run.reader.name for run in (a, b) if not any(result.reading.accepted for result in run.judged)]:
        said = f"Nothing was read by {' or '.join(silent)}: every picture was refused, most as {_usual_code(a, b)}."
        verdict = said if len(silent) == 2 else f"{verdict} {said}"
    return Comparison(a.reader.name, b.reader.name, right, wrong, winner, verdict + label_caveat(a))


def judge(a: str, b: str, right: Paired, wrong: Paired) -> tuple[str | None, str]:
    """Return the winner, if there is one, and the verdict. More wrong calls never wins."""
    for one, other, sign in ((a, b, 1), (b, a, -1)):
        more_right, fewer_wrong = right.clear_lead == sign, wrong.clear_lead == -sign
        extra_wrong = sign * (wrong.only_a - wrong.only_b)
        if more_right and extra_wrong > 0:
            calls = f"{extra_wrong} more wrong call{'s' * (extra_wrong > 1)}"
            return None, f"No winner: {one} reads more right, but it makes {calls} than {other}."
        if more_right:
            return (
                one,
                f"{one} is better than {other}: it reads more right, "
                f"with {'fewer' if fewer_wrong else 'no more'} wrong calls.",
            )
        if fewer_wrong and not right.clear_lead:
            return (
                one,
                f"{one} is better than {other}: it makes fewer wrong calls, and neither clearly reads more right.",
            )
    differing = max(right.only_a + right.only_b, wrong.only_a + wrong.only_b)
    cause = (
        f"a verdict needs at least {FEWEST_DIFFERENCES}"
        if differing < FEWEST_DIFFERENCES
        else "chance could split them so"
    )
    return None, f"There are too few pictures to tell {a} from {b}: they differ on {differing}, and {cause}."


def _usual_code(*runs: Run) -> object:
    silent = [run for run in runs if not any(result.reading.accepted for result in run.judged)]
    return mode(result.reading.code for run in silent for result in run.judged)


def overall_order(runs: list[Run], pairs: list[Comparison]) -> str:
    """Return one line that ranks the runs: by their wins, then the fewest wrong calls, then the most right."""
    if not any(result.reading.accepted for run in runs for result in run.judged):
        return "No order can be given, as nothing was read."

    def standing(run: Run) -> tuple[int, int, int]:
        outcomes, name = [result.outcome for result in run.judged], run.reader.name
        losses = sum(name in (pair.a, pair.b) and pair.winner not in (None, name) for pair in pairs)
        wins = sum(pair.winner == name for pair in pairs)
        return losses - wins, outcomes.count(Outcome.WRONG), -outcomes.count(Outcome.RIGHT)

    names = [run.reader.name for run in sorted(runs, key=standing)]
    won = {(pair.winner, pair.b if pair.winner == pair.a else pair.a) for pair in pairs}
    signs = [" > " if step in won else " ≈ " for step in pairwise(names)]
    order = names[0] + "".join(sign + name for sign, name in zip(signs, names[1:], strict=True))
    return f"Best first: {order}" + " (≈ marks no clear winner)" * (" ≈ " in signs) + "."


def label_caveat(run: Run) -> str:
    """Return a warning if some labels are a model's own calls."""
    sources = [result.case.label_source for result in run.judged]
    own = [source for source in sources if not is_trusted(source)]
    if not own:
        return ""
    names = ", ".join(sorted(set(own))[:3])
    return f" {len(own)} of the {len(sources)} labels are a model's own calls ({names}), so they favour that model."
