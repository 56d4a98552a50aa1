"""The exam's answers, over many seeds, against the library and against brute force."""

from fractions import Fraction
from itertools import count
from math import log, pi

import nbformat
import numpy as np
import pytest
from scipy import stats

from mclib import balance, bandits, search
from mclib.chapters.transpositions.graph_games import graph_game
from mclib.search.tree import Edge, Node
from tests.lectures.loader import FOLDER

SEEDS = range(100)


@pytest.fixture(scope="module")
def exam():
    names = {}
    for cell in nbformat.read(FOLDER / "templates/exam.ipynb", as_version=4).cells:
        if cell.cell_type == "code":
            exec(cell.source, names)
    return names


@pytest.fixture
def papers(exam):
    """For each seed, a question's numbers, and the answers to those of its parts that have one."""

    def of(number):
        for question in (exam["drawn"](number, seed) for seed in SEEDS):
            answers = [part.answer for part in question.parts if part.answer is not None]
            yield *question.numbers.values(), answers

    return of


def arms_of(prizes, chances):
    return [bandits.Arm({z: p, 0: 1 - p}) for z, p in zip(prizes, chances, strict=True)]


def test_one_run_splits_into_choices_and_luck(papers):
    for prizes, chances, pulls, paid, (gaps, regret, pseudo) in papers(1):
        arms = arms_of(prizes, chances)
        assert gaps == list(bandits.gaps(arms))
        assert all(arms[i].outcomes.get(z) for i, z in zip(pulls, paid, strict=True))
        assert pseudo == np.bincount(pulls) @ np.array(gaps)
        assert regret - pseudo == sum(arms[i].mean for i in pulls) - sum(paid)


def test_the_limits_are_the_librarys(papers):
    for prizes, chances, epsilon, answers in papers(2):
        policies = bandits.Uniform(), bandits.EpsilonGreedy(epsilon)
        assert answers == [bandits.limit_regret(arms_of(prizes, chances), p) for p in policies]
    for prizes, chances, (locks, limit) in papers(3):
        arms = arms_of(prizes, chances)
        assert locks == list(bandits.lock_in(arms))
        assert limit == bandits.limit_regret(arms, bandits.Greedy())
        assert bandits.gaps(arms)[0] > 0  # as the scheme's last line says


def test_the_indices_are_ucbs_and_the_two_constants_choose_differently(papers):
    for pulls, totals, small, (wide, narrow) in papers(4):
        n = np.array([pulls])
        for c, indices in (2, wide), (small, narrow):
            assert indices == pytest.approx(bandits.UCB(c).index(totals / n, n, n.sum())[0])
        assert np.argmax(np.round(narrow, 2)) == 0 != np.argmax(np.round(wide, 2))


def test_hoeffdings_bound_holds_for_a_fair_coin_and_its_sample_size_is_the_least(papers):
    for R, n, risk, margin, (bound, needed, c) in papers(5):
        each = bound ** (1 / n)  # the bound falls by this factor with each reward
        assert log(each) == pytest.approx(-2 * (margin / R) ** 2)
        assert stats.binom.cdf(n * (0.5 - margin / R), n, 0.5) < bound
        assert needed == next(m for m in count(1) if each**m <= risk)
        assert each ** (c * log(7) / margin**2) == pytest.approx(7**-4)


def test_the_bound_on_regret_is_the_published_one(papers):
    def published(gap, T):  # Auer, Cesa-Bianchi and Fischer (2002), Theorem 1
        return 8 * log(T) / gap + (1 + pi**2 / 3) * gap

    for gap, T, k, (bound, more) in papers(6):
        assert (bound, bound + more) == pytest.approx((published(gap, T), published(gap, k * T)))


def test_flat_monte_carlo_takes_a_worse_move_with_the_stated_bias(papers):
    for ends, (means, least, bias) in papers(7):
        rows = dict(zip("ABC", ends, strict=True))
        leaves = {f"{a}{i}": z for a, row in rows.items() for i, z in enumerate(row)}
        moves = {a: [leaf for leaf in leaves if leaf[0] == a] for a in rows}
        start = graph_game({"R": "ABC"} | moves, leaves, opponent="ABC")
        after = [start.play(a) for a in rows]
        assert [balance.errors(s, search.uniform).mean for s in after] == pytest.approx(means)
        assert [search.minimax(s) for s in after] == least
        random_play = balance.errors(start, search.uniform).mean
        assert random_play - search.minimax(start) == pytest.approx(bias)
        assert least[np.argmax(means)] < max(least)


def test_the_question_on_bias_always_has_a_bias(exam):
    for seed in range(3000):  # the biases of the three moves cancel in about one table in 750
        rows = exam["drawn"](7, seed).numbers["ends"]
        assert sum(sum(row) / len(row) for row in rows) / 3 != max(map(min, rows))


def test_the_intervals_are_scipys(papers):
    def half_width(n, p):
        return stats.norm.ppf(0.975) * stats.binom.std(n, p) / n

    for n, p, width, K, k, (half, needed, share) in papers(8):
        assert (half, width) == pytest.approx((half_width(n, p), half_width(needed, p)), rel=1e-3)
        assert share * K == Fraction(5, 100) * (Fraction(1, k) - Fraction(1, k + 1))


def test_one_iteration_goes_as_the_librarys_does(papers):
    def fill(node, rows):
        for move, (visits, total) in zip(node.position.moves(), rows, strict=True):
            assert 0 <= total <= visits
            node.edges[move] = Edge(move, visits, total, Node(node.position.play(move)))
            node.visits += visits

    for moves, replies, z, ((i, j), after) in papers(9):
        links = {"R": "AB", "A": "ab", "B": "cd"}
        tree = search.TreeSearch(graph_game(links, dict.fromkeys("abcd", z), opponent="AB"))
        fill(tree.root, moves)
        for edge, rows in zip(tree.root.edges.values(), replies, strict=True):
            fill(edge.child, rows)
        path = tree.select()
        tree.back_up(path, z)
        assert [edge.move for _, edge in path] == ["AB"[i], links["AB"[i]][j]]
        assert [(edge.visits, edge.total) for _, edge in path] == after


def test_the_trap_tempts_until_the_stated_share(papers):
    for K, other, safe, (flat, share) in papers(10):
        assert flat == sum([0] + [other] * (K - 1)) / K > safe
        assert share * 0 + (1 - share) * other == safe


def test_the_less_biased_policy_first_wins_at_the_stated_number(papers):
    def error(sigma, bias, n):  # of a two-valued outcome with that mean and spread, about V = 0
        heads = np.arange(n + 1)
        return (
            stats.binom.pmf(heads, n, 0.5) @ (float(bias) + float(sigma) * (2 * heads / n - 1)) ** 2
        )

    for sigmas, biases, n, (errors, least) in papers(11):
        P, Q = zip(sigmas, biases, strict=True)
        assert errors == pytest.approx([error(*P, n), error(*Q, n)])
        assert least == next(m for m in count(1) if error(*Q, m) < error(*P, m) - 1e-12)


def test_the_stronger_policy_has_the_larger_bias(papers):
    links = {"R": "GB", "G": ["draw", "win"], "B": ["loss", "draw"]}
    start = graph_game(links, {"win": 1, "draw": 0.5, "loss": 0}, opponent="GB")

    def bias(rates):
        def policy(s):
            return dict(zip(s.moves(), (1 - rates[s.player], rates[s.player]), strict=True))

        return balance.errors(start, policy).mean - search.minimax(start)

    for strong, weak, (biases, squares) in papers(12):
        assert biases == pytest.approx([bias(strong), bias(weak)])
        assert squares[0] < squares[1]
        assert abs(biases[0]) > abs(biases[1])


def test_every_question_has_eight_marks_and_changes_with_the_seed(exam):
    assert list(exam["QUESTIONS"]) == exam["CHOSEN"] == list(range(1, 13))
    for number in exam["QUESTIONS"]:
        texts = {exam["asked"](number, exam["drawn"](number, seed)) for seed in SEEDS}
        assert len(texts) > 20
        assert all("(8 marks)" in text for text in texts)


def test_a_printed_paper_has_the_chosen_questions_and_no_answer_or_seed(exam, monkeypatch):
    monkeypatch.setitem(exam, "CHOSEN", [3, 9])
    paper, scheme = map("\n".join, exam["printed_exam"](123456789))
    assert "16 marks in all" in paper
    assert "123456789" in scheme
    assert "123456789" not in paper
    for line in exam["drawn"](3, 123456789).parts[0].scheme:
        assert line in scheme
        assert line not in paper
    monkeypatch.setitem(exam, "CHOSEN", [13])
    with pytest.raises(ValueError, match="numbers 1 to 12"):
        exam["printed_exam"](1)
