"""Sheet 12: scoring, counting racks, drawing a world, dropping candidates, and beating greed."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from itertools import combinations, permutations, product
from typing import Any

import numpy as np

from mclib.chapters.scrabble import Board, Turn
from mclib.chapters.scrabble.search import sample
from mclib.estimate import Estimate
from mclib.exercises import Exercise, Wrong, formula, function, number
from mclib.exercises.causes.failing_case import Case, report
from mclib.exercises.causes.slips import combined
from mclib.exercises.judges.calls import call, no_return
from mclib.exercises.judges.functions import compare_chances

_DRAWS, _WORLDS, _GAIN, _MOST_TIES = 1000, 400, 5, 12
_MISFIT = "the rack lacks a tile, or the word does not join or fit the board there"
_LECTURE_RACKS = ("ADHLOOX", "AAEIOOZ")


def _racks(tiles: str, size: int) -> int:
    ways = [1] + [0] * size
    for copies in Counter(tiles).values():
        ways = [sum(ways[max(0, k - copies) : k + 1]) for k in range(size + 1)]
    return ways[size]


def _count_racks(answer: Any) -> str:
    small = [("A", 1), ("AA", 1), ("AB", 2), ("AAB", 2), ("AB", 3), ("AAAAB", 2), ("AAABBC?", 3)]
    small += [("ABA", 2), ("AAAAAAAAB", 7), ("ABCDABCDAD", 7)]  # few enough to list every order
    mistakes: dict[Callable[..., Any], str] = {
        (lambda tiles, size: len(list(combinations(tiles, size)))): (
            "You count copies of a letter as different tiles. AB is one rack, whichever A it has."
        ),
        (lambda tiles, size: _racks("".join(set(tiles)) * size, size)): (
            "You allow a rack more copies of a letter than there are."
        ),
        (lambda tiles, size: len(set(combinations(tiles, size)))): (
            "AB and BA are the same rack, and you count both if the tiles are out of order."
        ),
        (lambda tiles, size: len(set(permutations(tiles, size)))): (
            "You count each order of a rack, but AB and BA are the same."
        ),
        (lambda tiles, size: _racks("".join(set(tiles)), size)): (
            "You allow each letter only once, but a rack may hold several copies."
        ),
    }
    function(_racks, cases=small, mistakes=mistakes)(answer)
    return (
        "If your method lists no racks, try it on the whole set:\n"
        "    from mclib.chapters.scrabble import TILES\n    count_racks(TILES, 7)"
    )


def _deal(theirs: Iterable[str], ours: Iterable[str]) -> str:
    return f"{''.join(sorted(theirs))}/{''.join(sorted(ours))}"


def _deals(unseen: str, need: int) -> Counter[str]:
    """The number of ways to make each deal."""

    def bag(held: tuple[int, ...]) -> list[str]:
        return [tile for i, tile in enumerate(unseen) if i not in held]

    return Counter(
        _deal([unseen[i] for i in held], ours)
        for held in combinations(range(len(unseen)), 7)
        for ours in combinations(bag(held), min(need, len(unseen) - 7))
    )


def _draw(answer: Any) -> None:
    rng = np.random.default_rng(1)
    bags = [("EEEEEEEZ", 1), ("AAEEEEEEQ", 1), ("AAAEEEEEEZ", 2), ("EEEEEEEZ", 3), ("EEEEEEEZ", 0)]
    for unseen, need in bags:
        case, deals = {"unseen": unseen, "need": need, "rng": rng}, []
        for _ in range(_DRAWS):
            got = call(answer, case)
            try:
                theirs, ours = ("".join(part) for part in got)
            except (TypeError, ValueError):
                why = "Return two strings or lists of tiles: their rack, then our new tiles."
                raise Wrong(
                    no_return(answer) if got is None else why, report(case, got=got)
                ) from None
            if Counter(theirs + ours) - Counter(unseen):
                why = (
                    "A tile was dealt twice. Draw without replacement, and ours from the rest. "
                    "If you slice one shuffle, ours start just where theirs stop."
                )
                raise Wrong(why, report(case, got=got))
            if (len(theirs), len(ours)) != (7, min(need, len(unseen) - 7)):
                why = "They hold 7 tiles. We draw `need`, or the whole bag if it has fewer."
                why += f" You gave them {len(theirs)} and us {len(ours)}."
                raise Wrong(why, report(case, got=got))
            deals.append(_deal(theirs, ours))
        ways = _deals(unseen, need)
        why = "You make every different deal equally likely. It is the tiles that are."
        compare_chances(
            case, deals, ways, what="theirs/ours", mistakes={why: dict.fromkeys(ways, 1)}
        )


def _paired(a: np.ndarray, b: np.ndarray) -> Any:
    return np.var(a - b, ddof=1)


def _kept(results: np.ndarray, errors: float, spread: Callable[..., Any] = _paired) -> list[int]:
    leader, n = results[results.mean(axis=1).argmax()], results.shape[1]
    return [
        i
        for i, row in enumerate(results)
        if (leader - row).mean() <= errors * np.sqrt(spread(leader, row) / n)
    ]


def _tables() -> list[Case]:
    rng = np.random.default_rng(1)
    tables = [[[10, 50], [9, 49]], [[12, 10], [10, 12]], [[0, 0], [1, 5]], [[0] * 4, [1, 3, 1, 3]]]
    tables += [[[1, 2, 3], [1, 2, 3]], [[-5, -5], [-1, -1]], [[2, 0], [1, 1], [0, 0]]]
    cases: list[Case] = [{"results": np.array(table), "errors": 2} for table in tables]
    for errors, n in [*product((1, 3), (5, 30)), *product((0.5, 1.5, 2.5), (3, 4, 8, 12))]:
        luck = rng.integers(60, size=n) + rng.integers(20, size=(6, n))
        cases.append({"results": luck + 2 * rng.permutation(6)[:, None], "errors": errors})
    return cases


_KEPT_MISTAKES: dict[Callable[..., Any], str] = {
    (lambda r, k: _kept(r, k, lambda a, b: np.var(a, ddof=1) + np.var(b, ddof=1))): (
        "You treat the rows as independent. They share their worlds, so subtract them first."
    ),
    (lambda r, k: _kept(r, k, lambda a, b: _paired(a, b) * len(a))): (
        "You use the standard deviation of the differences. Divide it by the root of n."
    ),
    (lambda r, k: _kept(r, k, lambda a, b: np.var(a - b))): (
        "Your variance divides by n. Use n - 1, which is ddof=1 in numpy."
    ),
    (lambda r, k: set(range(len(r))) - set(_kept(r, k))): (
        "You return the rows that are dropped. Return those that stay."
    ),
    (lambda r, k: _kept(r, k, lambda a, b: np.var(a, ddof=1))): (
        "You use the variance of the leader's row. Use that of the differences."
    ),
    (lambda r, k: _kept(r, k, lambda a, b: np.var(b, ddof=1))): (
        "You use the variance of each row by itself. Use that of its differences from the leader."
    ),
    (lambda r, k: _kept(r, k, lambda a, b: _paired(a, b) / len(a))): (
        "The standard error divides by the root of n, not by n."
    ),
    (lambda r, k: np.isin(range(len(r)), _kept(r, k))): (
        "That is a True or False for each row. Return the numbers of the rows that stay."
    ),
    (lambda r, k: r[_kept(r, k)]): "Return the numbers of the rows, and not the rows themselves.",
    (lambda r, k: [i for i in _kept(r, k) if i != r.mean(axis=1).argmax()]): (
        "The leader is dropped. It trails itself by 0, which is not more than 0."
    ),
}


def _same_rows(got: Any, expected: Any) -> bool:
    return isinstance(got, Iterable) and sorted(map(str, got)) == sorted(map(str, expected))


def _turned(board: str, rack: str, play: str) -> list[str]:
    """A note, if the play would be legal in the other direction."""
    other = re.sub(r"^\s*(\d+|[A-Za-z])(\d+|[A-Za-z])", r"\2\1", play)
    try:
        turn = Turn(Board.parse(board), rack)
        turn.board.find(other, turn.rack)
    except ValueError:
        return []
    return [
        "It fits in the other direction. The row comes first for across (8H), and last for down."
    ]


def _why_no_upset(turn: Turn, play: Any, rival: Any, gain: Estimate) -> str:
    if gain.mean >= _GAIN:
        return "It may well gain enough, but by too little to tell from luck in these worlds."
    cost, back = rival.score - play.score, gain.mean + rival.score - play.score
    kept = f"It keeps {turn.kept(play) or 'nothing'}, against {turn.kept(rival) or 'nothing'}."
    if back <= 0:
        return f"It gives up {cost} points now, and does no better afterwards. {kept}"
    return f"It gives up {cost} points now, and wins back only about {back:.0f} afterwards. {kept}"


def _upset(answer: Any) -> str:
    if not isinstance(answer, tuple | list) or [type(part) for part in answer] != [str] * 3:
        raise Wrong('Give three strings: ("8G CAT", "AEIRSTU", "8G CATS").')
    try:
        turn = Turn(Board.parse(answer[0]), answer[1])
        play = turn.board.find(answer[2], turn.rack)
    except ValueError as error:
        why = str(error).replace("plays(rack) lists those that are", _MISFIT)
        raise Wrong(f"That cannot be played: {why}.", *_turned(*answer)) from None
    if turn.rack in _LECTURE_RACKS:
        raise Wrong("That rack is the lecture's. Find one of your own.")
    plays = turn.plays()
    greedy = [rival for rival in plays if rival.score == plays[0].score]
    if play in greedy:
        raise Wrong(f"{play} scores {play.score}, and nothing scores more. Choose a smaller score.")
    if len(greedy) > _MOST_TIES:
        raise Wrong(f"{len(greedy)} plays tie for the top score, and the limit is {_MOST_TIES}.")
    ours, *theirs = sample(turn, [play, *greedy], _WORLDS, np.random.default_rng(1))
    gains = {rival: Estimate.of(ours - z) for rival, z in zip(greedy, theirs, strict=True)}
    rival = min(gains, key=lambda rival: gains[rival].mean)
    found = f"{play} ({play.score}) gains {gains[rival]:.1f} over {rival} ({rival.score})."
    if gains[rival].interval()[0] < _GAIN:
        raise Wrong(
            _why_no_upset(turn, play, rival, gains[rival]),
            found,
            f"The whole interval must be at least {_GAIN}.",
        )
    return found


def _hex(slips: Collection[str]) -> int:
    """The score of HEX under AhA. H is worth 4 and X 8, and both land on double letters."""
    across = 1 if "plain" in slips else 2
    down = 1 if "plain" in slips or "once" in slips else 2
    middle = ((4 if "blank" in slips else 0) + 1) * (2 if "centre" in slips else 1)
    ends = (4 + 8) * down + (0 if "old" in slips else 2)
    return (4 + 8) * across + 1 + (0 if "main" in slips else middle + ends)


_HEX_SLIPS = {
    "main": "That is the main word alone. Each new tile also makes a word down.",
    "once": "A letter premium counts in both words that pass through its square.",
    "plain": "H and X land on squares that double a letter.",
    "blank": "The lower-case letter is a blank, which scores nothing.",
    "centre": "The centre was covered by an earlier play, so it doubles nothing now.",
    "old": "The tiles already on the board score in the words down too.",
}

EXERCISES = {
    "scrabble-score": Exercise(
        number(
            _hex(()),
            places=0,
            mistakes=[
                *combined(_hex, _HEX_SLIPS),
                (27, "That is the three words down. Add the word across."),
                (51, "The blank scores nothing, but the E makes a word with it all the same."),
                (104, "G9 and I9 double a letter each, and no square here doubles a word."),
            ],
        ),
        [
            "The play makes four words: one across and three down.",
            "G9 and I9 double their letters, in the word across and in the word down. The centre "
            "was covered earlier, and counts no more.",
        ],
    ),
    "scrabble-blank": Exercise(
        formula(
            "1 - (U - 7) * (U - 8) / (U * (U - 1))",
            at=[{"U": 9}, {"U": 30}, {"U": 93}],
            mistakes={
                "14 / U": "That is the mean number of blanks. It counts a rack with both twice.",
                "1 - (1 - 2 / U)^7": "That puts each tile back before the next is drawn.",
                "1 - (1 - 7 / U)^2": "The blanks are not independent: two cannot share a place.",
                "(U - 7) * (U - 8) / (U * (U - 1))": "That is the chance of no blank.",
                "14 * (U - 7) / (U * (U - 1))": "That is the chance of exactly one blank.",
                "7 / U": "That is the chance of one particular blank. There are two.",
                "2 / U": "That is the chance for one tile, and they hold seven.",
                "42 / (U * (U - 1))": "That is the chance of both blanks. One is enough.",
                "1 - 42 / (U * (U - 1))": "The opposite of at least one blank is none, not both.",
                "14 / U - 42 / U^2": "Once one blank has its place, U - 1 places are left.",
                "(1 - 2 / U)^7": (
                    "That is for no blank, and it puts each tile back before the next."
                ),
            },
            within=(0, 1),
        ),
        [
            "Find the chance that both blanks are in the bag.",
            "The first blank is in one of U places, of which U - 7 are in the bag. How many places "
            "does that leave for the second?",
        ],
    ),
    "scrabble-count-racks": Exercise(
        _count_racks,
        [
            "Take the kinds of tile one at a time. Counter(tiles) gives the copies of each.",
            "Let ways[k] count the racks of k tiles from the kinds so far. With m copies of a new "
            "kind, the new ways[k] is ways[k] + ways[k - 1] + ... + ways[k - m].",
        ],
    ),
    "scrabble-draw": Exercise(
        _draw,
        [
            "rng.permutation(list(unseen)) shuffles the tiles.",
            "Shuffle once. The first seven are theirs, and ours come next.",
        ],
    ),
    "scrabble-survivors": Exercise(
        function(_kept, cases=_tables(), mistakes=_KEPT_MISTAKES, agree=_same_rows),
        [
            "The leader's row minus the whole table gives every difference, world by world.",
            "The standard error of a row of n differences is its std(ddof=1) over the root of n. "
            "The leader trails itself by 0, with an error of 0, and must survive.",
        ],
    ),
    "scrabble-upset": Exercise(
        _upset,
        [
            "Which tile would you hate to spend for a few points?",
            "Take a rack whose best score uses a blank, without laying all seven tiles. Look for a "
            "play that scores nearly as much and keeps it.",
        ],
    ),
}
