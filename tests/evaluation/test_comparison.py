import pytest

from numbra.evaluation.comparison import Paired, judge


def paired(only_a, only_b):
    return Paired.of([True] * only_a + [False] * only_b, [False] * only_a + [True] * only_b)


def test_mcnemar_is_exact():
    assert paired(8, 1).p == pytest.approx(2 * 10 / 2**9)
    assert paired(0, 0).p == 1


@pytest.mark.parametrize(
    ("right", "wrong", "winner", "words"),
    [
        ((20, 2), (0, 0), "A", "A is better than B"),
        ((2, 20), (9, 0), "B", "fewer wrong"),
        ((4, 5), (0, 9), "A", "fewer wrong"),
        ((90, 0), (1, 0), None, "1 more wrong"),
        ((0, 90), (0, 9), None, "9 more wrong"),
        ((5, 0), (0, 0), None, "too few pictures to tell"),
        ((20, 15), (1, 2), None, "too few pictures to tell"),
    ],
)
def test_verdict_follows_the_counts_and_more_wrong_calls_never_wins(right, wrong, winner, words):
    chosen, verdict = judge("A", "B", paired(*right), paired(*wrong))
    assert (chosen, words in verdict) == (winner, True)
