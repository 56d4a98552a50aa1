"""Causes that serve every exercise. Each must be true, so some tests are of what is not said."""

import re
from itertools import permutations
from math import sqrt

import numpy as np
import pytest

from mclib import bandits
from mclib.exercises import Exercise, Wrong, check, formula, function, number
from mclib.exercises.causes.nearly import sliders, with_steps
from tests.exercises.verdicts import accepts, rejects


def told(judge, answer):
    with pytest.raises(Wrong) as raised:
        judge(answer)
    return "\n".join(raised.value.args)


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ("-(a + 3 b)^2 / (2 n)", "sign is reversed"),
        ("(a + 3 b)^2 / n", "2 times too large"),
        ("0.4999 (a + 3 b)^2 / n", "seems to be rounded"),
        ("2 n / (a + 3 b)^2", "reciprocal"),
        ("1 - (a + 3 b)^2 / (2 n)", "complement"),
        ("(a + 3 b)^2 / 2*n", "Brackets"),
        ("(a + 3 b)^2 / 2 n", "Brackets"),
        ("(b + 3 a)^2 / (2 n)", "`a` and `b` are swapped"),
        ("(a + 3 b)^2 / (2 (n - 1))", "off by one in `n`"),
        ("(a - 3 b)^2 / (2 n)", "One sign is wrong"),
        ("(a + 4 b)^2 / (2 n)", "Look again at a 4"),
        ("(a + 3 b)^2 / 2", "depends on `n`"),
        ("(a + 3 b)^2 / (2 sqrt(n))", "`n` has the wrong power"),
        ("(a + 3 b) / (2 n)", "power or root is missing"),
    ],
)
def test_a_slip_is_named_in_a_formula_that_lists_no_mistakes(answer, cause):
    at = [{"a": 2, "b": 5, "n": 3}, {"a": 7, "b": 0.5, "n": 10}]
    assert cause in told(formula("(a + 3 b)^2 / (2 n)", at=at), answer)


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ("-59/72", "sign is reversed"),
        ("0.1806", "complement"),
        ("72/59", "reciprocal"),
        ("59/24", "too large by a whole factor"),
        ("59/144", "too small by a whole factor"),
        ("4/3 + 9/8 / 3", "Brackets"),
        ("(4/3 - 9/8) / 3", "One sign is wrong"),
        ("(4/3 + 9/7) / 3", "Look again at a 7"),
    ],
)
def test_a_slip_is_named_in_a_number_without_giving_the_number(answer, cause):
    text = told(number(59 / 72), answer)
    assert cause in text
    assert " 0.8194" not in text


def test_no_cause_is_claimed_for_a_guess():
    judge = number(59 / 72)
    guesses = [f"{k / 100:.2f}" for k in range(1, 80)] + ["1/2", "2/3", "3/4", "1", "2"]
    assert all(told(judge, guess).endswith("That is not the value.") for guess in guesses)
    assert "factor" not in told(number(1.5), "3")


def test_a_wrong_value_is_not_blamed_on_its_form():
    assert "exact expression" not in repr(check("regret-greedy", "23/30"))


def test_trying_other_brackets_never_builds_a_huge_power():
    assert "not the value" in told(number(0.3), "1/9^99*999*999*999")


def printing(x, n):
    print(x / n + x)


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (lambda x, n: -(x / n + x), "sign is reversed"),
        (lambda x, n: (x / n + x) / 3, "3 times too small"),
        (lambda x, n: 1 / (x / n + x), "reciprocal"),
        (lambda x, n: x / n + x + 1, "off by one"),
        (lambda x, n: x + x * n, "a factor of `n`"),
        (lambda x, n: n / x + n, "`x` and `n` are swapped"),
        (lambda x, n: x / (n + 1) + x, "off by one in `n`"),
        (lambda x, n: [x / n + x], "must be one number, and yours is a list"),
        (printing, "`print` only shows"),
    ],
)
def test_a_slip_is_named_in_a_function_that_lists_no_mistakes(answer, cause):
    cases = [{"x": x, "n": n} for x, n in [(1, 2), (5, 3), (2, 7), (9, 4)]]
    assert cause in told(function(lambda x, n: x / n + x, cases=cases), answer)


def zero_is_nothing(node, counts, means):
    if means.get(node):
        return means[node]
    total = sum(n * zero_is_nothing(child, counts, means) for child, n in counts[node].items())
    return total / sum(counts[node].values())


def remembering(node, counts, means, known={}):  # noqa: B006
    if node not in known:
        row = counts.get(node, {})
        total = sum(n * remembering(child, counts, means) for child, n in row.items())
        known[node] = total / sum(row.values()) if row else means[node]
    return known[node]


SCORES = {}


def accumulating(playouts):
    for moves, z in playouts:
        for move in set(moves[::2]):
            SCORES.setdefault(move, []).append(z)
    return {move: sum(zs) / len(zs) for move, zs in SCORES.items()}


def returning_early(tricks, weights, need):
    made = 0
    for won, weight in zip(tricks, weights, strict=True):
        made += weight * (won >= need)
        return made / sum(weights)
    return None


def unbracketed(r, n, r_other, n_other, T, c, w):
    return (r + w * r_other) / n + w * n_other + sqrt(c * np.log(T) / n)


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("transpositions-value", zero_is_nothing),
        ("transpositions-value", remembering),
        ("transpositions-amaf", accumulating),
        ("bridge-chance", returning_early),
        ("transpositions-index", unbracketed),
    ],
)
def test_a_slip_in_one_line_fails_with_its_case(name, answer):
    rejects(name, answer)
    assert check(name, answer).case


@pytest.mark.parametrize("name", ["regret-crowd", "ucb-any-units", "ucb-routes"])
@pytest.mark.parametrize(
    ("policy", "cause"),
    [
        (lambda means, *_: means.argmax(), "one value for all the runs"),
        (lambda means, *_: means.argmax(axis=0), "entry for each arm"),
        (lambda means, *_: means, "a whole table"),
        (lambda means, *_: means.max(axis=1), "max used for argmax"),
        (lambda means, pulls, *_: means + sqrt(pulls), "Use np.sqrt"),
        (lambda means, *_: 0 if means > 0 else 1, "need one True or False"),
        (lambda means, *_: means - means.max(axis=1), "keepdims"),
    ],
)
def test_any_policy_is_told_of_a_wrong_shape_or_type(name, policy, cause):
    rejects(name, policy, cause)


def test_a_shape_that_goes_wrong_only_late_is_named_too():
    def policy(means, pulls, plays, rng):
        return means.argmax(axis=1) if plays < 50 else means.argmax()

    rejects("regret-crowd", policy, "one value for all the runs", "plays  50")


@pytest.mark.parametrize(
    ("name", "answer", "why"),
    [
        ("ucb-any-units", bandits.Greedy(), "explores too little"),
        ("ucb-any-units", bandits.Uniform(), "explores all the time"),
        ("ucb-any-units", bandits.EpsilonGreedy(0.4), "as much late as early"),
        ("regret-greedy-trap", "1: 1\n1000: 1/100, 0: 99/100", "Two arms cannot"),
        ("regret-greedy-trap", "1: 1\n1: 1\n1000: 1/100, 0: 99/100", "Two of your arms are poor"),
        ("regret-greedy-trap", "1: 1\n4: 1/2, 0: 1/2\n4: 1/2, 0: 1/2", "only 25.0% of the time"),
        ("ucb-greedy-wins", "1: 1\n0: 1\n0: 1", "so wide"),
        ("ucb-greedy-wins", "1: 1\n0.99: 1\n0.99: 1", "so narrow"),
        ("ucb-greedy-wins", "1: 0.6, 0: 0.4\n0.4: 1\n0.4: 1", "misleads greedy"),
        ("balance-weak", [1, 1, 0, 0], "X's slips cost more"),
        ("learning-weak", [1, 2], "block better than a win"),
        ("traps-build", "a1 e5 i9", "cannot threaten four"),
        ("traps-build", "a1 c3 d1", "forced block"),
        ("poker-hedge", [1, 0, 0], "betting the jack too often"),
        ("scrabble-upset", ("8G CAT", "ABEHOWY", "H8 AH"), "gives up"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_missed_goal_says_why(name, answer, why):
    rejects(name, answer, why)


@pytest.mark.parametrize(
    ("answer", "why"),
    [
        (lambda b, g: [g < 1 / 3, b > 1 / 3, 1], "same against every opponent"),
        (lambda b, g: [g > 1 / 3, b > 1 / 3, g > b], "wrong way round"),
        (lambda b, g: [b < 1 / 3, g > 1 / 3, b > g], "swapped"),
        (lambda b, g: [b > 1 / 3, g < 1 / 3, g > b], "wrong order"),
        (lambda b, g: [g < 1 / 2, b > 1 / 3, g > b], "at the wrong point"),
        (lambda b, g: [g < 1 / 3, b > 1 / 3, g > 1 / 3], "ignores beta"),
        (lambda b, g: [1 - g, b > 1 / 3, g > b], "You mix"),
    ],
)
def test_a_poor_response_is_told_why(answer, why):
    rejects("poker-respond", answer, why)


def test_listing_every_order_of_the_tiles_is_slow_but_right():
    def count_racks(tiles, size):
        return len({tuple(sorted(rack)) for rack in permutations(tiles, size)})

    accepts("scrabble-count-racks", count_racks)


TABLES = [np.array([[1.0, 2, 3], [4, 5, 7]]), np.array([[2.0, 0], [1, 1], [8, 3]])]


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (lambda x: 2 * x.T, "Rows and columns are swapped"),
        (lambda x: 2 * x.ravel(), "needs only .reshape"),
        (lambda x: (2 * x).sum(axis=0), "An axis is lost"),
        (lambda x: (2 * x).sum(axis=0).tolist(), "must have shape (2, 3), not (3,)"),
        (lambda x: x[:, :, None] + x[:, None, :], "an axis too many"),
    ],
)
def test_a_result_of_the_wrong_shape_is_told_how(answer, cause):
    assert cause in told(function(lambda x: 2 * x, cases=TABLES), answer)


def test_a_wrong_shape_is_found_in_one_part_of_a_pair():
    judge = function(lambda x: (x, x[0]), cases=TABLES, agree=lambda a, b: repr(a) == repr(b))
    assert "part 2 of your result" in told(judge, lambda x: (x, x[:1]))


def totals(xs):
    return np.cumsum(xs).tolist()


@pytest.mark.parametrize(
    ("reference", "answer", "cause"),
    [
        (totals, lambda xs: totals(xs)[1:], "lacks its first item"),
        (totals, lambda xs: totals(xs[:-1]), "lacks its last item"),
        (totals, lambda xs: [0, *totals(xs)], "one item too many at its start"),
        (sum, lambda xs: sum(xs[1:]), "leave out the first item of `xs`"),
    ],
)
def test_a_slice_that_is_off_by_one_is_named(reference, answer, cause):
    judge = function(lambda xs: reference(xs), cases=[[3, 1], [4, 1, 5], [9, 2, 6, 5]])
    assert cause in told(judge, answer)


def test_a_slice_of_each_row_is_named():
    judge = function(lambda x: x.sum(axis=1), cases=TABLES)
    assert "last item of each list in `x`" in told(judge, lambda x: x[:, :-1].sum(axis=1))


@pytest.mark.parametrize("constant", [1, 3, 4, 0.5])
def test_a_wrong_constant_under_a_root_is_named_in_each_kind_of_answer(constant):
    judge = function(lambda x, n: x + sqrt(2 / n), cases=[(1, 2), (5, 3), (2, 7), (9, 4)])
    assert "goes with `n`" in told(judge, lambda x, n: x + sqrt(constant / n))
    judge = formula("x + sqrt(2 / n)", at=[{"x": 1, "n": 3}, {"x": 5, "n": 7}])
    assert re.search("is wrong|factor of 2", told(judge, f"x + sqrt({constant} / n)"))
    assert "under a square root" in told(number("1 + sqrt(2/7)"), f"1 + sqrt({constant}/7)")

    def route(means, pulls, plays, rng, ranges):
        return (means - ranges * np.sqrt(3 * constant * np.log(plays) / pulls)).argmin(axis=1)

    rejects("ucb-routes", route, "constant under its root")


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (lambda xs, ys: max(xs + ys), "`xs = np.array(xs)`"),
        (lambda xs, ys: (xs + ys).max(), "`ys = np.array(ys)`"),
        (lambda xs, ys: max(xs - ys), "A list is used here as if it were an array"),
    ],
)
def test_a_list_that_is_used_as_an_array_is_named(answer, cause):
    cases = [([1, 2], [3, 1]), ([0, 5, 2], [1, 1, 7])]
    judge = function(lambda xs, ys: max(np.add(xs, ys)), cases=cases)
    assert cause in repr(check(Exercise(judge), answer))


def test_a_loop_that_takes_a_result_of_0_for_none_is_told_so_whatever_the_method_is_called():
    class Auction:
        def price(self):
            return 0

    def highest(bids):
        auction = Auction()
        while not auction.price():
            bids = [*bids]
            bids.remove(max(bids))

    text = repr(check(Exercise(function(lambda bids: 0, cases=[[1, 2]])), highest))
    assert "test `auction.price() is None`" in text
    assert "the list is empty" in text


def test_going_through_any_dictionary_is_told_that_it_gives_the_keys():
    def in_a_dictionary(prices):
        return sum(price.real for price in prices)

    def in_a_list(prices):
        return sum(word.real for word in str(prices).split())

    exercise = Exercise(function(lambda prices: 3, cases=[({"tea": 3},)]))
    assert "gives its keys" in repr(check(exercise, in_a_dictionary))
    assert "gives its keys" not in repr(check(exercise, in_a_list))


def test_only_a_step_that_passes_is_named():
    def judge(answer):
        if list(answer) != [2, 5]:
            raise Wrong("No.")

    judge = with_steps(judge, sliders({"width": range(10), "height": range(10)}))
    assert told(judge, [2, 6]) == "No.\nYou are one step from the goal: lower height a little."
    assert told(judge, [1, 6]) == told(judge, "far") == "No."


@pytest.mark.parametrize(
    ("answer", "step"),
    [("e b e a g g", "play one more move"), ("e b e a g g e a", "take back one move")],
)
def test_a_position_that_is_one_move_from_the_goal_is_told_so(answer, step):
    rejects("alphazero-fool", answer, step)


def test_two_slips_that_give_one_result_are_both_named():
    both = "Added.\nMultiplied."
    assert both in told(number(1, mistakes=[(2 + 2, "Added."), (2 * 2, "Multiplied.")]), 4)
    slips = {"n + n": "Added.", "2 n": "Multiplied."}
    assert both in told(formula("n^2", at=[{"n": 3}], mistakes=slips), "2n")
    slips = {(lambda n: n + n): "Added.", (lambda n: 2 * n): "Multiplied."}
    assert both in told(function(lambda n: n**2, cases=[3], mistakes=slips), lambda n: n * 2)
    rejects("balance-strength", "(1/8 + 1/8 + 1/8)/3", "More than one slip", "The term for A")


def test_a_policy_that_returns_its_first_fork_is_told_to_share():
    def needed(s, side):
        missing = {line & ~s.stones(side) for line in s.grid.lines}
        return [a for a in s.moves() if 1 << s.point(a) in missing]

    def policy(s):
        forks = [a for a in s.moves() if len(needed(s.play(a), s.player)) > 1]
        moves = needed(s, s.player) or needed(s, 1 - s.player) or forks[:1] or s.moves()
        return dict.fromkeys(moves, 1 / len(moves))

    rejects("balance-policy", policy, "give it all to one of them")
    assert "no entry" not in repr(check("balance-policy", policy))


@pytest.mark.parametrize(
    "answer",
    [
        lambda n: [np.float64(0.75)],
        lambda n: (np.float64(0.75), [{np.float64(0.75)}]),
        lambda n: {}[np.float64(0.75)],
    ],
)
def test_a_message_shows_numpys_numbers_as_plain_ones(answer):
    text = repr(check(Exercise(function(lambda n: n, cases=[1])), answer))
    assert "0.75" in text
    assert "np." not in text.replace("{}[np.float64(0.75)]", "")  # the quoted line may have it


def test_a_slip_that_fits_one_small_tree_by_chance_is_not_named():
    def never_the_last_move(position, rng):
        weight = 1
        while moves := position.moves():
            weight *= len(moves)
            position = position.play(moves[rng.integers(max(1, len(moves) - 1))])
        return weight

    rejects("flat-count-games", never_the_last_move, "some choice is never drawn")


def test_a_lenient_comparison_does_not_vouch_for_a_missing_item():
    text = repr(check("alphazero-mirror", lambda b, p: (b[:, :, ::-1], p.reshape(3, 3)[:, ::-1])))
    assert "needs only .reshape" in text
    assert "lacks" not in text


def test_a_formula_in_the_wrong_place_is_suspected_before_a_slip_in_it():
    rejects("traps-playouts", ["2/(n (n-1))", "2/n", "1"], "first check their order")
