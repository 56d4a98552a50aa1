"""Sheet 8: learning a balanced policy."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import combinations, product
from typing import Any

import numpy as np
from scipy.special import softmax

from mclib.balance import Softmax, errors
from mclib.balance.softmax import Array
from mclib.exercises import Exercise, Wrong, formula, function
from mclib.exercises.causes.diagnosis import wrong_form
from mclib.exercises.causes.failing_case import Case, report
from mclib.exercises.causes.nearly import settings, sliders, with_steps
from mclib.exercises.exercise import Quote
from mclib.exercises.judges.calls import call, no_return
from mclib.games import TicTacToe


def _pi(phi: Array, theta: Array) -> Array:
    return softmax(phi @ theta)


def _psi(phi: Array, theta: Array) -> Array:
    return phi - _pi(phi, theta) @ phi


def _tables(*pairs: tuple[Any, Any]) -> list[Case]:
    return [{"phi": np.array(phi, float), "theta": np.array(theta, float)} for phi, theta in pairs]


_MILD = _tables(
    ([[1], [0]], [0]),
    ([[1], [0]], [1]),
    ([[1, 0], [0, 1], [1, 1]], [0.5, -1]),
    ([[2, -1], [0.5, 3]], [-0.7, 0.2]),
    ([[1, 2, 3]], [1, 0, -1]),
)


def _mixed(phi: Array, theta: Array, epsilon: float) -> Array:
    """π(a) as a column, for a policy that slips."""
    return (1 - epsilon) * _pi(phi, theta)[:, None] + epsilon / len(phi)


def _slope(phi: Array, theta: Array) -> Array:
    """The gradient of the softmax's own probabilities."""
    return _pi(phi, theta)[:, None] * _psi(phi, theta)


def _slip_psi(phi: Array, theta: Array, epsilon: float) -> Array:
    return (1 - epsilon) * _slope(phi, theta) / _mixed(phi, theta, epsilon)


def _unshared_slip(phi: Array, theta: Array, epsilon: float) -> Array:
    return (1 - epsilon) * _slope(phi, theta) / ((1 - epsilon) * _pi(phi, theta)[:, None] + epsilon)


def _weighted_by_pi(phi: Array, theta: Array, epsilon: float) -> Array:
    return (1 - epsilon / len(phi) / _mixed(phi, theta, epsilon)) * (
        phi - _mixed(phi, theta, epsilon).T @ phi
    )


_SLIPS: list[Case] = [
    {**table, "epsilon": epsilon}
    for table, epsilon in zip([*_MILD, *_MILD[2:4]], [0.5, 0.5, 0.3, 0.1, 0.2, 0, 1], strict=True)
]
_SLIPS += [{**_SLIPS[2], "phi": _SLIPS[2]["phi"].astype(int)}]  # features are often whole numbers
_SLIP_MISTAKES: dict[Callable[..., Any], str] = {
    (lambda phi, theta, epsilon: _psi(phi, theta)): (
        "That is the plain softmax's ψ. The slip has no gradient, but it is part of π, by which "
        "you divide."
    ),
    (lambda phi, theta, epsilon: (1 - epsilon) * _psi(phi, theta)): (
        "You scale the softmax's ψ by 1 − ε. The logarithm of a sum does not split so: find the "
        "gradient of π first, and divide it by π."
    ),
    (lambda phi, theta, epsilon: phi - _mixed(phi, theta, epsilon).T @ phi): (
        "A move's features less the policy's mean features is ψ for a softmax only, and π is not "
        "one. Find the gradient of π first, and divide it by π."
    ),
    (lambda phi, theta, epsilon: (1 - epsilon) * _slope(phi, theta)): (
        "That is the gradient of π. For that of ln π, divide each row by its π(a)."
    ),
    (lambda phi, theta, epsilon: _slope(phi, theta) / _mixed(phi, theta, epsilon)): (
        "The factor 1 − ε is missing from the gradient of π."
    ),
    (lambda phi, theta, epsilon: (1 - epsilon) * _psi(phi, theta) / _mixed(phi, theta, epsilon)): (
        "The gradient of q(a) is q(a) times the softmax's ψ. The factor q(a) is missing."
    ),
    _unshared_slip: "A slip is shared among the k moves, so each gets ε/k and not ε.",
    _weighted_by_pi: "The mean features in the gradient of q are weighted by q, and not by π.",
    (lambda phi, theta, epsilon: _slip_psi(phi, theta, 1 - epsilon)): (
        "ε is the chance of a slip, so the softmax gets 1 − ε."
    ),
}


def _judge_slip(slip_psi: Any) -> None:
    for case in _SLIPS:
        got = call(slip_psi, case)
        if got is not None and (form := wrong_form(got, case["phi"])):
            advice = (
                "Return ψ alone, with a row for each move. To scale each row of an array by its "
                "own number from v, multiply by v[:, None]."
            )
            raise Wrong(Quote(form), advice, report(case, got=got))
    function(_slip_psi, cases=_SLIPS, mistakes=_SLIP_MISTAKES)(slip_psi)


@dataclass(frozen=True, repr=False)
class _Tiny:
    """Each side in turn goes left (0) or right (1) in nested pairs, until an outcome is left."""

    tree: Any
    player: int

    def moves(self) -> tuple[int, ...]:
        return (0, 1) if self.outcome() is None else ()

    def play(self, move: int) -> "_Tiny":
        return _Tiny(self.tree[move], 1 - self.player)

    def outcome(self) -> float | None:
        return None if isinstance(self.tree, tuple) else self.tree

    def __repr__(self) -> str:
        first, second = "XO"[self.player], "OX"[self.player]
        reply = f", and then {second} picks" if isinstance(self.tree[0], tuple) else ""
        return f"{first} picks left or right{reply} from the outcomes {self.tree}"


def _goes_left(s: _Tiny, move: int) -> list[bool]:
    return [move == 0 and s.player == side for side in (0, 1)]


_Game = tuple[float, float, Array, Array]  # its chance, z, and each player's sums of ψ and of φ


def _games(policy: Softmax, s: _Tiny) -> Iterator[_Game]:
    if (z := s.outcome()) is not None:
        yield 1, z, np.zeros((2, 2)), np.zeros((2, 2))
        return
    phi, mover = np.array([_goes_left(s, a) for a in s.moves()], float), np.eye(2)[s.player]
    pi, psi = _pi(phi, policy.theta), _psi(phi, policy.theta)
    for a in s.moves():
        for p, z, psis, phis in _games(policy, s.play(a)):
            yield pi[a] * p, z, psis + np.outer(mover, psi[a]), phis + np.outer(mover, phi[a])


_N, _TRIES = 2, 1500  # the fewer the playouts, the larger the bias from sharing them
_SIGMAS, _NOISE = 5.5, 0.01  # standard errors allowed, and the largest that still tells anything
_SHARED = "V and g must come from separate playouts: with shared ones, their noise is correlated."


def _mean_steps(policy: Softmax, s: _Tiny, target: float) -> list[tuple[str, Array]]:
    """The exact mean of a right step, with no text, and then of each usual wrong one."""
    p, z, psis, phis = (np.array(column) for column in zip(*_games(policy, s), strict=True))
    V, psi, phi = p @ z, psis.sum(axis=1), phis.sum(axis=1)
    by_side = np.tensordot(p * z, psis, 1)
    g, gap = by_side.sum(axis=0), target - V
    batches = np.array(list(product(range(len(p)), repeat=_N)))
    chance, means = p[batches].prod(axis=1), z[batches].mean(axis=1)

    def shared(baseline: Any) -> Array:
        gs = ((z[batches] - baseline)[..., None] * psi[batches]).mean(axis=1)
        return (chance * (target - means)) @ gs

    def with_phi(baseline: Any) -> Array:
        weight = chance * (target - means)
        return weight.sum() * (p * z) @ phi - np.sum(weight * baseline) * p @ phi

    turns = 2 if isinstance(s.tree[0], tuple) else 1
    last = (s.player + turns - 1) % 2
    one_side = "You count only one side's moves. Both follow the policy, so both move V."
    opposed = "You give O's moves the opposite sign, as policy gradient does. Here all ψ add up."
    no_psi = "You add up φ in place of ψ. Subtract the policy's mean of φ at every turn."
    return [
        ("", gap * g),
        ("The sign is reversed: this step moves V away from the target.", -gap * g),
        *((_SHARED, shared(baseline)) for baseline in (0, 0.5, means[:, None])),
        *((no_psi, with_phi(baseline)) for baseline in (0, 0.5, means)),
        *((one_side, gap * by_side[side]) for side in (0, 1)),
        ("You count only the first move, or only its player's.", gap * by_side[s.player]),
        (
            "You count only the last move of each playout, or only its player's.",
            gap * by_side[last],
        ),
        ("That is the target times g. Take V from the target first.", target * g),
        ("V is a mean over the n playouts, not their sum.", (target - _N * V) * g),
        ("V and g are means over their n playouts, not sums.", (target - _N * V) * _N * g),
        ("You average ψ over a playout's turns. Add them up.", gap * g / turns),
        (opposed, gap * (by_side[0] - by_side[1])),
        ("V and the target are X's values, whoever is to move.", (1 - 2 * s.player) * gap * g),
        ("That is g alone. Multiply it by the target less V.", g),
        ("g is a mean over the n playouts, not their sum.", _N * gap * g),
        (
            "The step is too short by a factor (n − 1)/n, as it is if z is measured from the mean "
            "of g's own playouts. Measure it from V, or from nothing.",
            (_N - 1) / _N * gap * g,
        ),
        ("The step averages 0. Weight each playout's sum of ψ by its outcome z.", 0 * g),
    ]


def _target(start: _Tiny, value: float, position: Any) -> float:
    if position != start:
        raise Wrong("The target is that of the position which was given: `target(position)`.")
    return value


def _judge_step(step: Any) -> None:
    """Compare means, since right answers may differ in their baseline and in how they draw."""
    rng, two_moves = np.random.default_rng(8), ((1, 0), (0, 0))
    trials = []
    for s, odds, target in [
        (_Tiny((0, 1), 1), [1, 1 / 2], 0.0),
        (_Tiny(two_moves, 0), [1, 2], 1.0),
        (_Tiny((0.5, 0), 0), [1, 1], 1.0),
        (_Tiny(two_moves, 0), [3 / 2, 1 / 2], 1 / 5),  # balanced already: 3/5 · 1/3
    ]:
        policy = Softmax(_goes_left, np.log(np.array(odds, float)))
        case = {"policy": policy, "position": s, "target": partial(_target, s, target), "rng": rng}
        shown = {"features": ["X goes left", "O goes left"], "theta": policy.theta}
        shown |= {"position": s, "target": target, "n": _N}
        first = call(step, case | {"n": _N})
        if wrong_form(first, policy.theta):
            form = "Return one number for each weight: the direction, not a new policy."
            raise Wrong(no_return(step) if first is None else form, report(shown, got=first))
        with np.errstate(all="ignore"):
            steps = np.array([step(*case.values(), _N) for _ in range(_TRIES)], float)
        if not np.isfinite(steps).all():
            raise Wrong("Some of your steps are not finite numbers.", report(shown))
        stderr = steps.std(axis=0, ddof=1) / np.sqrt(_TRIES)
        trials.append((shown, steps.mean(axis=0), stderr, _mean_steps(policy, s, target)))

    # How many standard errors each trial (a row) lies from each candidate (a column).
    misses = np.array(
        [
            [max(abs(mean - exact) / (stderr + 1e-9)) for _, exact in candidates]
            for _, mean, stderr, candidates in trials
        ]
    )
    nearest = (misses**2).sum(axis=0).argmin()
    for miss, (shown, mean, stderr, candidates) in zip(misses[:, 0], trials, strict=True):
        if miss > _SIGMAS:
            causes = [candidates[nearest][0]] if misses[:, nearest].max() <= _SIGMAS else []
            if not causes and misses[-1, 0] > _SIGMAS:
                causes = [f"Your steps move even a policy that is balanced. Check V. {_SHARED}"]
        elif stderr.max() > _NOISE:
            causes = ["Your steps are too noisy to judge. V and g are each a mean of n playouts."]
        else:
            continue
        means = {"expected mean": candidates[0][1].round(4) + 0, "your mean": mean.round(4)}
        raise Wrong(*causes, report(shown, **means, **{"± (95%)": (1.96 * stderr).round(4)}))


WEAK, BALANCED, HEAVIEST = 0.08, 0.026, 100
_NOTCHES = {f"the weight for a {move}": [k / 4 for k in range(17)] for move in ("win", "block")}


def _wins_blocks(s: TicTacToe, a: str) -> list[bool]:
    point = 1 << s.point(a)
    return [
        any(line & ~s.stones(side) == point for line in s.grid.lines)
        for side in (s.player, 1 - s.player)
    ]


_UNTRAINED = Softmax(_wins_blocks, np.zeros(2))  # whose copies share its table of features


@lru_cache(maxsize=100)
def _errors(win: float, block: float) -> Any:
    return errors(TicTacToe(), replace(_UNTRAINED, theta=np.array([win, block], float)))


def _why_imbalanced(win: float, block: float) -> str:
    """Which small change of the weights lowers the imbalance most."""
    changes = {
        "It misses too many wins": (win + 0.25, block),
        "It takes its wins too surely for how seldom it blocks": (win - 0.25, block),
        "It misses too many blocks": (win, block + 0.25),
        "It blocks too eagerly for how seldom it wins": (win, block - 0.25),
    }
    if block > max(win, 0):
        return "It likes a block better than a win, so it often blocks when it could end the game."

    def imbalance(cause: str) -> float:
        return float(_errors(*changes[cause]).full)

    return f"{min(changes, key=imbalance)}, so the two sides' errors do not cancel."


def _judge_weights(theta: Any) -> str:
    theta = settings(theta, _NOTCHES, -HEAVIEST, HEAVIEST)
    found = _errors(*theta)
    text = f"The strength error is {found.strength:.4f}, and the full imbalance {found.full:.4f}."
    if found.strength < WEAK:
        why = "The weights are so large that it seldom misses a win or a block."
        raise Wrong(f"This policy is too strong: its strength error must reach {WEAK}.", why, text)
    if found.full > BALANCED:
        raise Wrong(
            f"It is weak enough, but its imbalance must be at most {BALANCED}.",
            _why_imbalanced(*theta),
            text,
        )
    return text


_SIDES, _DIAGONALS = [(-1, 0), (1, 0), (0, -1), (0, 1)], list(product((-1, 1), repeat=2))


def _is_eye(
    board: Sequence[str],
    row: int,
    column: int,
    me: str,
    *,
    allowed: tuple[int, int] = (0, 1),  # enemy stones on the diagonals: on the edge, and elsewhere
    hostile: str = "XO",
    own: str = "",
    centre: str = ".",
    wraps: bool = False,
) -> bool:
    def around(steps: Sequence[tuple[int, ...]]) -> list[str]:
        points = [(row + down, column + across) for down, across in steps]
        return [board[r][c] for r, c in points if -wraps <= min(r, c) and max(r, c) < len(board)]

    sides = around(_SIDES)
    enemies = sum(stone in hostile and stone != me for stone in around(_DIAGONALS))
    surrounded = all(stone in me + own for stone in sides)
    return board[row][column] in centre and surrounded and enemies <= allowed[len(sides) == 4]


def _eye_cases() -> list[Case]:
    """A perfect eye at every point of a 3×3 board and some of a 5×5, with a few points changed."""
    spots = [(3, row, column) for row, column in product(range(3), repeat=2)]
    spots += [(5, 0, 2), (5, 2, 2), (5, 3, 1), (5, 2, 4), (5, 4, 4)]
    cases: list[Case] = []
    for changes, (size, row, column), me in product(range(5), spots, "XO"):
        points = list(product(range(size), repeat=2))
        perfect = dict.fromkeys(points, me) | {(row, column): "."}
        if changes > 1 or size > 3:
            points = [(r, c) for r, c in points if abs(r - row) == abs(c - column) == 1]
        for changed in combinations(points, changes):
            for stones in product(*("XO.".replace(perfect[p], "") for p in changed)):
                grid = perfect | dict(zip(changed, stones, strict=True))
                board = ["".join(grid[r, c] for c in range(size)) for r in range(size)]
                cases.append({"board": board, "row": row, "column": column, "me": me})
    return cases


_WRAPS = "You read across the edge: in Python, index −1 is the last row or column."
_EYE_MISTAKES: dict[Callable[..., Any], str] = {
    partial(_is_eye, allowed=(4, 4)): (
        "You ignore the diagonals. Enemy stones there can make the eye false."
    ),
    partial(_is_eye, allowed=(1, 1)): (
        "On the edge or in a corner, a single enemy stone on a diagonal is too many."
    ),
    partial(_is_eye, allowed=(0, 0)): (
        "Away from the edge, one enemy stone on a diagonal is allowed."
    ),
    partial(_is_eye, allowed=(1, 2)): "You allow one enemy stone too many on the diagonals.",
    partial(_is_eye, hostile="XO."): (
        "An empty diagonal does no harm. Count only the enemy's stones."
    ),
    partial(_is_eye, own="."): (
        "Every orthogonal neighbour must be your stone. An empty one will not do."
    ),
    partial(_is_eye, centre="XO."): "The point itself must be empty.",
    partial(_is_eye, wraps=True): _WRAPS,
    # The same slip, by a student who tells the edge from the row and the column.
    (lambda b, r, c, me: _is_eye(b, r, c, me, wraps=True, allowed=(0, min(r, c, 1)))): _WRAPS,
    (lambda board, row, column, me: _is_eye(board, row, column, "X")): (
        "You find X's eyes whatever `me` is."
    ),
    partial(_is_eye, own="XO"): "You accept any stone as a neighbour. Each must be one of `me`.",
    partial(_is_eye, own="XO."): "You never look at the orthogonal neighbours.",
    partial(_is_eye, allowed=(1, 0)): (
        "The two limits on the diagonals are swapped. The edge has the stricter one."
    ),
    partial(_is_eye, allowed=(-1, 1)): (
        "You find no eye on the edge. A neighbour that is off the board does not count."
    ),
}


EXERCISES = {
    "learning-psi": Exercise(
        formula(
            "(x - y) / (1 + exp(theta (x - y)))",
            at=[{"x": 2, "y": 1, "theta": 1}, {"x": 0.5, "y": 3, "theta": 0.7}],
            mistakes={
                "x": "That is φ(a). The denominator of π depends on θ too.",
                "1 / (1 + exp(theta (y - x)))": "That is π(a). Differentiate its logarithm.",
                "x - (exp(theta x) + exp(theta y))^(-1)": (
                    "The chain rule also needs the derivative of the sum inside the logarithm."
                ),
                "x - 1": "The derivative of exp(θx) in θ has a factor x.",
                "x / (1 + exp(theta (x - y)))": (
                    "The denominator of π depends on θ through y as well."
                ),
                "1 / (1 + exp(theta (x - y)))": (
                    "The chain rule brings out a factor from the exponent."
                ),
                "x - y": (
                    "That is the derivative of the log odds. "
                    "The mean feature weights y by π(b) only."
                ),
                "-y": "The logarithm of a sum is not the sum of the logarithms.",
                "(x exp(theta x) + y exp(theta y)) / (exp(theta x) + exp(theta y))": (
                    "That is the policy's mean feature. Take it from the move's own."
                ),
                "theta x - ln(exp(theta x) + exp(theta y))": (
                    "That is ln π(a). Now differentiate it."
                ),
                "(x - y) / 2": "That holds at θ = 0 only. Weight each move by its probability.",
                "(y - x) / (1 + exp(theta (y - x)))": "That is ψ for the other move, b.",
                "(x - y) / (1 + exp(theta (y - x)))": "You have π(a) where π(b) belongs.",
                "(x - y) / (2 + exp(theta (x - y)) + exp(theta (y - x)))": "That is the derivative "
                "of π(a). ψ is the derivative of its logarithm.",
            },
        ),
        [
            "ln π(a) = θx − ln(exp(θx) + exp(θy)).",
            "Its derivative is x − π(a) x − π(b) y. Now use π(a) + π(b) = 1.",
        ],
    ),
    "learning-slip": Exercise(
        _judge_slip,
        [
            "ψ(a) is the gradient of π(a), divided by π(a). Which part of π(a) depends on θ?",
            "The lecture gives the gradient of a softmax: q(a) times (φ(a) less the mean of φ "
            "under q).",
            "Take the softmax's own ψ, and multiply row a by (1 − ε) q(a) / π(a). For a vector v "
            "with a number for each move, v[:, None] * array scales the rows.",
        ],
    ),
    "learning-shared": Exercise(
        formula(
            "-p (1 - p)^2 / n",
            at=[{"p": 0.25, "n": 1}, {"p": 0.7, "n": 10}],
            mistakes={
                "0": "That holds for separate playouts. Here g is a multiple of V.",
                "-p (1 - p)^2": "That is the bias for one playout. V is the mean of n.",
                "-p (1 - p) / n": "That is minus the variance of V. There is also ψ's factor in g.",
                "-p^2 (1 - p) / n": (
                    "A won playout has ψ = 1 − p: its feature less the mean feature."
                ),
                "-p (1 - p)^2 / n - p^2 (1 - p)": (
                    "Take away the expected step with separate playouts."
                ),
                "-p (1 - p)^2 / n^2": "The variance of a mean of n falls as 1/n.",
            },
        ),
        [
            "A lost playout adds nothing to g, and a won one has ψ = 1 − p. So write g in terms "
            "of V.",
            "The step is (1 − p)(V* V − V²), and E[V²] = E[V]² + Var(V).",
            "V is the mean of n coin flips, so its variance is p(1 − p)/n.",
        ],
    ),
    "learning-step": Exercise(
        _judge_step,
        [
            "Play n games and keep only their mean outcome, V. Then play n new ones for g.",
            "At a turn (player, phi, pi, i), the move played has ψ = phi[i] - pi @ phi.",
            "Add ψ over all the turns of a game, whoever moved, and multiply by its outcome z. "
            "The mean of that over the n games is g.",
        ],
    ),
    "learning-weak": Exercise(
        with_steps(_judge_weights, sliders(_NOTCHES)),
        [
            "Start from the rival and lower the weight for a block. Watch both errors.",
            "The rival often blocks when it could win. Make a win worth somewhat more than a "
            "block, and keep both weights small enough to be weak.",
        ],
    ),
    "learning-eye": Exercise(
        function(_is_eye, cases=_eye_cases(), mistakes=_EYE_MISTAKES),
        [
            "List what stands on the orthogonal neighbours, and then on the diagonal ones, leaving "
            "out those that are off the board.",
            "Test 0 <= r < len(board) yourself, since board[-1] raises no error.",
            "A point is on the edge if it has fewer than four orthogonal neighbours.",
        ],
    ),
}
