import warnings
from fractions import Fraction
from xml.etree import ElementTree

import numpy as np
import pytest
import sympy

from mclib.exercises import attempted, check, checking, function, number
from mclib.exercises.exercise import Exercise, Wrong
from mclib.exercises.judges import functions

CASES = [{"values": [1]}, {"values": [1, 3]}, {"values": [5, 1, 3]}]


def judge_mean(answer):
    mistakes = {lambda values: max(values): "That is the largest."}
    function(lambda values: sum(values) / len(values), cases=CASES, mistakes=mistakes)(answer)


@pytest.fixture
def mean(monkeypatch):
    exercise = Exercise(judge_mean, ["Add <them> up.", "Divide."])
    monkeypatch.setattr(checking, "find", lambda name: exercise)
    return lambda answer: check("mean", answer)


def test_a_correct_answer_is_true_and_has_no_hints(mean):
    verdict = mean(lambda values: np.mean(values))
    assert verdict
    assert "Hint" not in verdict._repr_html_()


def test_a_blank_is_not_attempted(mean):
    def blank(values):
        """The mean."""

    def unfinished(values):
        raise NotImplementedError

    class Game:
        def moves(self):
            pass

    assert {mean(a).status for a in (blank, unfinished, None, ..., "", Game)} == {"not attempted"}
    assert attempted(lambda values: 0)


def test_the_smallest_failing_case_is_shown_with_its_mistake(mean):
    assert repr(mean(lambda values: sorted(values)[-1])).splitlines()[1:] == [
        "That is the largest.",
        "The smallest case that fails:",
        "  values    [1, 3]",
        "  expected  2",
        "  got       3",
    ]


def test_a_mistake_is_named_only_if_it_explains_every_case(mean):
    assert "largest" not in repr(mean(lambda values: values[-1]))


@pytest.mark.parametrize(
    ("answer", "told"),
    [
        (lambda values: values.pop(), "changed its argument `values`"),
        (lambda values: print(), "`return` missing"),
        (lambda: 1, "take the arguments (values)"),
        (2, "function itself"),
        (lambda values: "1", "got       '1'"),
        (lambda values: np.ones(3), "expected"),
    ],
)
def test_other_faults_are_named(mean, answer, told):
    assert told in repr(mean(answer))


def test_an_exception_is_shown_with_the_students_line(mean):
    def faulty(values):
        return np.reshape(values, (2, 2))

    verdict = mean(faulty)
    assert verdict.status == "error"
    for part in ["ValueError", "In faulty", "return np.reshape(values, (2, 2))", "values  [1]"]:
        assert part in repr(verdict)


def test_hints_open_one_at_a_time_and_text_stays_text(mean):
    box = ElementTree.fromstring(mean(lambda values: "<script>")._repr_html_())
    assert box.find("details/p").text == "Add <them> up."
    assert box.find("details/details/p").text == "Divide."
    assert box.find(".//script") is None


@pytest.mark.parametrize(
    ("result", "status", "share"),
    [
        *((yes, "correct", 1) for yes in (None, "Well done.", True, np.True_, sympy.true, 1)),
        (sum([0.1] * 10), "correct", 1),
        *((no, "wrong", 0) for no in (False, np.array([False]), sympy.false, 0.0, np.int64(0))),
        *((x, "partly correct", 0.25) for x in (0.25, Fraction(1, 4), sympy.Rational(1, 4))),
        *((odd, "not judged", 0) for odd in (2, -0.5, np.nan, [], [True], np.ones(2), object())),
        (sympy.Symbol("x") < 1, "not judged", 0),
    ],
)
def test_a_judges_number_is_its_share_and_nothing_unexpected_passes(result, status, share):
    verdict = check(Exercise(lambda _: result), 1)
    assert (verdict.status, verdict.share, bool(verdict)) == (status, share, status == "correct")


def test_an_object_that_equals_everything_is_no_answer(mean):
    class Anything:
        def __eq__(self, other):
            return True

    assert mean(lambda values: Anything()).status == "wrong"


def test_a_verdict_keeps_its_cause_and_its_case_apart(mean):
    verdict = mean(lambda values: max(values))
    assert verdict.cause == ["That is the largest."]
    assert "values    [1, 3]" in verdict.case[0]
    assert check(Exercise(number(1, mistakes={2.8: "No."})), "14/5").reading == [
        "Your answer reads as 2.8."
    ]


def test_a_name_that_its_sheet_no_longer_has_does_not_stop_the_notebook():
    verdict = check("ucb-margn", 1)
    assert verdict.status == "not judged"
    assert "nearest is 'ucb-margin'" in repr(verdict)
    with pytest.raises(ValueError, match="nearest is 'ucb-margin'"):
        check("ubc-margin", 1)


def test_chances_are_told_apart():
    fair = np.random.default_rng(1).integers(2, size=1000).tolist()
    functions.compare_chances({}, fair, {0: 0.5, 1: 0.5})
    with pytest.raises(Wrong, match="Always the first"):
        functions.compare_chances(
            {}, [0] * 1000, {0: 0.5, 1: 0.5}, mistakes={"Always the first": {0: 1}}
        )
    assert not functions.fits([*fair, 2], {0: 0.5, 1: 0.5})


def test_chances_may_be_given_as_weights():
    functions.compare_chances({}, ["a"] * 750 + ["b"] * 250, {"a": 3, "b": 1, "c": 0})
    with pytest.raises(Wrong) as wrong:
        functions.compare_chances({}, ["a", "b"] * 500, {"a": 3, "b": 1, "c": 0})
    rows = [row.split() for row in wrong.value.args[-1].splitlines()[1:]]
    assert rows == [["'a'", "75.0%", "50.0%"], ["'b'", "25.0%", "50.0%"]]
    assert not functions.fits(["a"], {"a": 0})


@pytest.mark.parametrize("answer", ["14/15 = 0.93", "P = 14/15 ≈ 0,9", "14/15 = 0.933 = 93%"])
def test_an_exact_answer_may_be_followed_by_its_rounded_value(answer):
    assert check("regret-rotation", answer)


@pytest.mark.parametrize("answer", ["14/15 = 0.5", "13/14 = 0.93", "14/15 = 1", "14/15 = 0.91"])
def test_an_earlier_side_counts_only_if_the_last_is_its_rounding_and_it_is_right(answer):
    assert not check("regret-rotation", answer)


@pytest.mark.parametrize(
    ("name", "text"),
    [("flat-fool", ".../.X./.../O to move"), ("traps-build", "c3"), ("alphazero-fool", "d d c")],
)
@pytest.mark.parametrize("copied", ['As text: "{}"', "as text: {}", "As text: “{}”\n", '"{}"'])
def test_a_position_may_be_copied_with_its_label(name, text, copied):
    assert repr(check(name, copied.format(text))) == repr(check(name, text))


@pytest.mark.parametrize("answer", ["ebeagge", "E,B,E,A,G,G,E", "5251775"])
def test_columns_are_read_in_any_form_that_a_board_is(answer):
    assert check("alphazero-fool", answer)


def test_two_mistakes_may_share_an_explanation():
    mistakes = dict.fromkeys([lambda x: x**3, lambda x: x**4], "Too high a power.")
    square = Exercise(function(lambda x: x**2, cases=[2, 3], mistakes=mistakes))
    for mistaken in mistakes:
        assert check(square, mistaken).cause == ["Too high a power."]


def test_the_search_for_a_cause_raises_no_warning():
    with warnings.catch_warnings(action="error"), pytest.raises(Wrong):
        function(lambda k: k or np.inf, cases=[0, 1, 2, 3])(lambda k: 7 * k % 5)
    with warnings.catch_warnings(record=True, action="always") as caught, pytest.raises(Wrong):
        function(lambda xs: np.var(xs, ddof=1), cases=[([1, 2],), ([1, 5],)])(lambda xs: xs[1] % 3)
    assert caught == []


def test_a_result_with_parts_of_different_shapes_is_told_its_form():
    table = Exercise(function(lambda n: np.eye(n), cases=[3]))
    assert "must have 3 parts" in repr(check(table, lambda n: (np.ones(n), np.eye(n))))


@pytest.mark.parametrize("wrap", [lambda xs: xs, lambda xs: (1, xs), lambda xs: {"a": xs}])
def test_a_list_that_holds_itself_is_refused_before_numpy_reads_it(wrap):
    def doubles(n):
        values = []
        for _ in range(n):
            values.append(values)
        return wrap(values)

    pair = Exercise(function(lambda n: wrap([0, 2]), cases=[2]))
    assert "holds itself" in repr(check(pair, doubles))
    row = [0, 2]
    assert check(Exercise(function(lambda n: [[0, 2], [0, 2]], cases=[2])), lambda n: [row, row])
