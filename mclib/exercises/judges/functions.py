"""Judging a student's function against a reference, on cases ordered from the smallest."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from numbers import Real
from typing import Any
from warnings import catch_warnings

import numpy as np
import scipy  # loads scipy.stats, which is slow to import, only when it is used

from mclib.exercises.causes import diagnosis
from mclib.exercises.causes.errors import explain
from mclib.exercises.causes.failing_case import Case, report, show
from mclib.exercises.causes.slips import either
from mclib.exercises.exercise import Quote, Wrong
from mclib.exercises.judges.calls import call, no_return
from mclib.exercises.verdict import FAILS_A_CASE

_NOTHING = object()  # only an object that claims to equal everything equals this
FALSE_ALARM = 1e-7  # the chance that one count fails a correct random function
_ENOUGH = 3  # failed cases, with fewer of which one of many constants could fit by chance
_SURE = 20  # times that a result is expected, beyond which its absence is not luck
_DRAWING = (
    "Either the result does not follow from all that you draw, or some choice is never drawn. "
    "Use the `rng` that is passed in: rng.integers(n) gives a number from 0 to n - 1."
)
_MISSHAPEN = "The result is of the wrong type or shape, or is not a finite number."
_REMEMBERS = (
    "Called again with the same arguments, your function gives another result. Does it keep "
    "something from call to call, in a global variable or a default argument? "
    "Start afresh inside it."
)


def same(got: Any, expected: Any) -> bool:
    """Equality up to rounding, whichever of lists, tuples, arrays or fractions hold the numbers."""
    if isinstance(expected, Mapping):
        return (
            isinstance(got, Mapping)
            and got.keys() == expected.keys()
            and all(same(got[key], expected[key]) for key in expected)
        )
    if got is None or isinstance(got, str) or isinstance(expected, str):
        return isinstance(got, type(expected)) and bool(got == expected)
    try:
        a, b = np.asarray(got, dtype=float), np.asarray(expected, dtype=float)
    except OverflowError:
        return False
    except (TypeError, ValueError):
        with suppress(ValueError):  # numpy cannot compare parts of different shapes
            return bool(np.all(got == expected) and not np.any(got == _NOTHING))
        return False
    return a.shape == b.shape and bool(np.allclose(a, b, rtol=1e-6, atol=1e-9, equal_nan=True))


def compare(
    function: Any,
    reference: Callable[..., Any],
    cases: Sequence[Case],
    mistakes: Mapping[Callable[..., Any], str],
    agree: Callable[[Any, Any], bool],
) -> None:
    """Raise `Wrong` at the first case where the function and the reference differ.

    `mistakes` maps the function that a student who made a mistake would write to an explanation.
    That is given only if the student's agrees with that function on every case. Slips that any
    function can have, such as a sign or two swapped arguments, need no entry.
    """
    for case in cases:
        try:
            got = call(function, case)
        except Wrong:
            raise
        except Exception as error:
            if not (cause := _needs_arrays(function, reference, cases, agree)):
                raise
            # The last three paragraphs are the error, its line and the case.
            raise Wrong(cause, *explain(error)[1][-3:]) from None
        if agree(got, expected := call(reference, case)):
            continue
        shown = report(case, expected=expected, got=got)
        if got is None:
            raise Wrong(no_return(function), shown)
        if cause := _needs_arrays(function, reference, cases, agree):
            raise Wrong(cause, shown)
        with catch_warnings(action="ignore"):  # or numpy's would be shown as the student's
            causes = _causes(function, reference, cases, mistakes, agree)
        if not causes and _varies(function, case, got):
            causes = [_REMEMBERS]
        if not any(cause in mistakes.values() for cause in causes):  # a named mistake says it all
            form = diagnosis.wrong_form(got, expected)
            causes += [Quote(form, _MISSHAPEN)] if form else []
        raise Wrong(*causes, shown)


def _needs_arrays(
    function: Any,
    reference: Callable[..., Any],
    cases: Sequence[Case],
    agree: Callable[[Any, Any], bool],
) -> str | None:
    """The cause, if a function is right as soon as its lists of numbers are made arrays."""

    def is_numbers(value: Any) -> bool:
        return isinstance(value, list) and all(isinstance(item, Real) for item in value)

    names = [name for name in cases[0] if all(is_numbers(case.get(name)) for case in cases)]
    with suppress(Exception):
        arrays = ({**case, **{name: np.array(case[name]) for name in names}} for case in cases)
        pairs = zip(arrays, cases, strict=True)
        if names and all(agree(call(function, a), call(reference, case)) for a, case in pairs):
            return (
                "A list is used as if it were an array. On a list, + joins, * repeats, and == "
                "compares the whole. Your function is right once it has arrays, so begin with "
                f"{' and '.join(f'`{name} = np.array({name})`' for name in names)}."
            )
    return None


def _varies(function: Any, case: Case, got: Any) -> bool:
    random = any(isinstance(value, np.random.Generator) for value in case.values())
    with suppress(Exception):
        again = call(function, case)
        return not random and show(again) != show(got) and " at 0x" not in show(got)
    return False


def _causes(
    function: Any,
    reference: Callable[..., Any],
    cases: Sequence[Case],
    mistakes: Mapping[Callable[..., Any], str],
    agree: Callable[[Any, Any], bool],
) -> list[str]:
    """The named mistakes, or failing those the general ones, that explain every case's result."""
    try:
        results = [call(function, case) for case in cases]
    except Exception:  # a later case may break it; the first failure is the one to report
        return []
    expected = [call(reference, case) for case in cases]
    right = []
    for pair in zip(results, expected, strict=True):
        right.append(False)
        with suppress(Exception):  # a later result may be of a form that cannot be compared
            right[-1] = bool(agree(*pair))
    # The failed cases come first, since they rule out most explanations at once.
    order = sorted(range(len(cases)), key=right.__getitem__)
    failed = order[: right.count(False)]

    def explains(mistaken: Callable[..., Any]) -> bool:
        with suppress(Exception):
            return all(agree(results[i], call(mistaken, cases[i])) for i in order)
        return False

    def fitting(slips: Iterable[tuple[str, Callable[..., Any]]]) -> list[str]:
        return [why for why, mistaken in slips if explains(mistaken)]

    def in_common() -> str | None:
        with suppress(TypeError, ValueError):  # the results need not hold numbers
            return diagnosis.from_failures(*([x[i] for i in failed] for x in (results, expected)))
        return None

    if found := fitting((why, mistaken) for mistaken, why in mistakes.items()):
        return either(found)
    if not failed:  # it has given other results this time
        return []
    if cause := diagnosis.from_results(cases, results, expected) or in_common():
        return [cause]
    # A judge's own `agree` may overlook a length or an order, so it cannot vouch for these.
    found = [why for why, slip in diagnosis.REARRANGED if _always(slip, results, expected)]
    found += fitting(diagnosis.misread_arguments(reference, list(cases[0])))
    if not found and len(failed) >= _ENOUGH:
        found = fitting(diagnosis.rescaled_arguments(reference, cases[0]))
    return either(found or filter(None, [diagnosis.failing_kind(cases, right)]))


def _always(slip: Callable[[Any], Any], results: Sequence[Any], expected: Sequence[Any]) -> bool:
    with suppress(Exception):
        return all(same(got, slip(right)) for got, right in zip(results, expected, strict=True))
    return False


def fits(results: Sequence[Hashable], weights: Mapping[Any, Any]) -> bool:
    """Whether independent results could come from chances in proportion to these weights."""
    counts, n, total = Counter(results), len(results), sum(weights.values())
    for result in {*counts, *weights}:
        p, k = float(weights.get(result, 0) / (total or 1)), counts[result]
        if min(scipy.stats.binom.cdf(k, n, p), scipy.stats.binom.sf(k - 1, n, p)) < FALSE_ALARM:
            return False
    return True


def compare_chances(
    case: Case,
    results: Sequence[Hashable],
    expected: Mapping[Any, Any],
    *,
    what: str = "result",
    mistakes: Mapping[str, Mapping[Any, Any]] | None = None,
) -> None:
    """Raise `Wrong` unless a random function's results on one case fit the expected chances.

    `what` says what a result is. `mistakes` maps an explanation to the chances that it
    would give. Chances may be given as weights, such as the number of ways to get each result.
    """
    if fits(results, expected):
        return
    counts, total = Counter(results), sum(expected.values())
    expected = {result: weight / total for result, weight in expected.items() if weight}
    seen = [*expected, *[result for result in counts if result not in expected][:5]]
    causes = [why for why, chances in (mistakes or {}).items() if fits(results, chances)]
    lost = any(chance * len(results) > _SURE and not counts[r] for r, chance in expected.items())
    if not causes and len(counts) == 1 and len(expected) > 1:
        causes = [f"The result is the same every time, and should be random. {_DRAWING}"]
    elif not causes and lost and all(expected.get(result) for result in counts):
        causes = [f"A result that should be common never comes up. {_DRAWING}"]
    rows = [(what, "its true chance", f"its share of your {len(results):,} tries")]
    for result in seen:
        chance, share = float(expected.get(result, 0)), counts[result] / len(results)
        rows.append((show(result), f"{chance:.1%}", f"{share:.1%}"))
    width = max(len(row[0]) for row in rows)
    table = "\n".join(f"  {name:{width}}  {true:15}  {ours}" for name, true, ours in rows)
    raise Wrong(*either(causes), report(case), Quote(table, FAILS_A_CASE, "case"))
