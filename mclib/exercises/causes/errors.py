"""Python's commonest exceptions, in plain words."""

import ast
import re
import traceback
from collections.abc import Sequence
from difflib import get_close_matches
from types import FrameType

from mclib.exercises.causes.failing_case import without_numpy
from mclib.exercises.exercise import Quote
from mclib.exercises.guarding.source import Place, is_theirs
from mclib.exercises.verdict import FAILS_A_CASE

_COMMONEST = (NameError, TypeError, ValueError, IndexError, KeyError, ZeroDivisionError)
_SCALARS = r"only (length-1|size-1|0-dimensional) arrays can be converted"
_EMPTY = (
    "from (an )?empty|empty sequence|argument is empty|cannot be empty|zero-size array|"
    "high <= 0|low >= high"
)
_IMPORTS = {
    "np": "import numpy as np",
    **{name: f"import {name}" for name in ("numpy", "math", "random", "itertools", "collections")},
    **{name: f"from math import {name}" for name in ("sqrt", "log", "exp", "comb", "inf")},
    **{name: f"from collections import {name}" for name in ("Counter", "defaultdict")},
    **{name: f"from itertools import {name}" for name in ("combinations", "product")},
    "ln": "from math import log as ln",
    "Fraction": "from fractions import Fraction",
    "replace": "from dataclasses import replace",
}

# A pattern for "Type: message", one for the student's line, and what the two together mean.
_MEANINGS = [
    (
        _SCALARS,
        r"(?<!np\.)(?<!numpy\.)\b(sqrt|log|exp)\(",
        "The functions in `math` take one number, and here one gets a whole array. "
        "Use np.sqrt, np.log and np.exp, which work on every entry.",
    ),
    (_SCALARS, "", "A whole array is used where one number is needed."),
    (
        "truth value of an array",
        r"(?<![.\w])(max|min|sorted)\(",
        "Python's own max, min and sorted cannot compare whole rows of an array. "
        "Use numpy's, with an axis, or np.maximum and np.minimum.",
    ),
    (
        "truth value of an (empty )?array",
        "",
        "`if`, `and`, `or` and `not` need one True or False, and here they get a whole array. "
        "Use np.where to choose entry by entry, & and | to combine tests, or len() for emptiness.",
    ),
    (
        r"could not be broadcast|shape mismatch|could not broadcast|non-broadcastable",
        "",
        "Two arrays here have shapes that do not fit. Print each .shape. A value for each row "
        "needs keepdims=True, or [:, None], before it can be combined with the table.",
    ),
    (
        r"matmul: |shapes .* not aligned",
        "",
        "The shapes do not fit this product: the last size on the left must be the first on the "
        "right. Check the order of the two, and any transpose.",
    ),
    (
        "axis 0 is out of bounds for array of dimension 0",
        "permutation|shuffle",
        "The generator shuffles a list, and not a string or a set. Put list() round it.",
    ),
    ("has no attribute 'ln'", "", "The natural logarithm is called `log`, in numpy and in math."),
    (r"axis (-?\d+) is out of bounds", "", "This array has no axis {0}. Axes count from 0."),
    ("inhomogeneous shape", "", "An array's rows must all have the same length, and these differ."),
    (
        "^RecursionError",
        "",
        "The calls went deeper than Python allows, as they do in endless recursion. A function "
        "needs a case that returns without a further call, and each call must come nearer to it.",
    ),
    ("^MemoryError|Unable to allocate", "", "This asks for more memory than there is."),
    (
        "^ZeroDivisionError",
        "",
        "This divides by zero. If the count or total can rightly be 0, deal with that case first. "
        "If it cannot, find out why it is 0 here.",
    ),
    (
        "math domain error|expected a (positive|nonnegative) input",
        "",
        "This takes the logarithm of 0 or less, or the root of a negative number. "
        "See what goes in, and deal first with a count that is 0.",
    ),
    ("^OverflowError", "", "A number has grown too large for a float, as exp(1000) does."),
    (
        r"for \^|ufunc 'bitwise_xor'",
        "",
        "In Python code a power is written **. The sign ^ means something else.",
    ),
    (
        r"for (?:unary )?[-+*/@].*'list'|for abs\(\): 'list'|can't multiply sequence|"
        r"list indices must be .* not (?:tuple|list)|between instances of (?:'list' and "
        r"'(?:int|float)'|'(?:int|float)' and 'list')|'list' object has no attribute "
        r"'(?:sum|mean|max|min|argmax|argmin|std|var|shape|size|reshape|T)'",
        "",
        "A list is used here as if it were an array or one number. Arithmetic on every entry, and "
        "methods such as .mean(), need np.array(...) round the list. Or work on its items.",
    ),
    (
        r"'(method|builtin_function_or_method|function)'|^TypeError: .*\b(not|or) method$",
        "",
        "A function or method is used here without being called. Put brackets after its name.",
    ),
    (
        "'NoneType'|NoneType found",
        "",
        "A value here is None. Test for that first, with `is None`. None is also what comes from a "
        "function with no `return`, and from shuffle, sort and append, which work in place.",
    ),
    (
        r"'([\w.]+)' object is not callable",
        "",
        "Brackets follow a value of type {0}, as if it were a function. Leave them out, index with "
        "[ ], or write * to multiply. A variable may also be hiding a function of the same name.",
    ),
    (
        r"cannot assign to field '(\w+)'",
        "",
        "This object is frozen, so `{0}` cannot be changed. Build a new one and return it.",
    ),
    (
        r"'(tuple|str|frozenset)' object (?:does not support item|has no attribute "
        r"'(?:append|add|remove|pop|sort|extend)')",
        "",
        "A {0} cannot be changed in place. Build a new one, or copy it into a list first.",
    ),
    (
        r"unhashable type: '([\w.]+)'",
        "",
        "A {0} can change, so it cannot be a key, a member of a set or a field of a frozen "
        "dataclass. Use a tuple or a frozenset.",
    ),
    (
        r"'([\w.]+)' object is not (?:iterable|subscriptable)|type '([\w.]+)' has no len|"
        r"cannot unpack non-iterable ([\w.]+)",
        "",
        "A value of type {0} is used as if it were a list. See what value reaches this line.",
    ),
    (
        "invalid index to scalar|too many indices",
        "",
        "There are more indices here than the array has dimensions.",
    ),
    (
        "indices must be|only integers, slices|used as indices|interpreted as an integer|"
        "only integer scalar arrays",
        "",
        "A place or a count must be one whole number, and this is something else. "
        "See whether it is an item in place of its index, a list, or the float that / gives.",
    ),
    (_EMPTY, "", "There is nothing to choose from: the list is empty. Deal with that case first."),
    (
        "larger sample than population|larger than population",
        "",
        "This draws more items than there are. Take no more than are left.",
    ),
    (
        "a must be a sequence or an integer|x must be an integer or at least|"
        "a must be an integer or an array",
        "",
        "The generator draws from a list, and not from a string or a set. Put list() round it.",
    ),
    (
        "^IndexError",
        "",
        "An index is past the end. Places run from 0 to the length less 1, so test that an index "
        "is in range, and that it is meant for this list.",
    ),
    (
        r"^KeyError: (.{1,60})",
        "",
        "The dictionary has no entry for {0}. See that this is the dictionary and the key that you "
        "mean. If the key can rightly be missing, test with `in`, or give it a starting value.",
    ),
    (
        "values to unpack",
        "",
        "The names on the left do not match the number of items on the right. "
        "Look again at the form of the data.",
    ),
    (
        r"local variable '(\w+)'",
        "",
        "`{0}` is used before it has a value. Give it one inside the function, on every path.",
    ),
    ("changed size during iteration", "", "The loop changes the very thing that it goes through."),
    (
        r"Generator' object has no attribute '(\w+)'",
        "",
        "A numpy generator has no `{0}`. It has random, integers, choice, permutation and shuffle.",
    ),
    (
        r"'str' object has no attribute '(\w+)'",
        r"(\bin |\b(max|min|sorted|list|tuple|enumerate|reversed|iter)\()[\w.]+(?![\w.\[(])",
        "`{0}` is not something that text has. Going through a dictionary gives its keys, so for "
        "its values use .values(). If there is no dictionary here, check the spelling.",
    ),
    (
        r"'([\w.]+)' (?:object )?has no attribute '(\w+)'",
        "",
        "`{1}` is not something that {0} has. Check its spelling, and what kind of value this is.",
    ),
    (
        r"([\w.<>]+)\(\) (?:missing \d+ required|takes|got an unexpected|got multiple)",
        "",
        "`{0}` is called with the wrong arguments. Compare the call with its definition.",
    ),
    (
        r"not supported between instances of '(\w+)' and '\1'",
        "",
        "Two things that have no order are compared. If they are in pairs such as (score, item), "
        "that happens when scores tie. Give max, min or sorted a `key` instead.",
    ),
    (
        r"unsupported operand|not supported between|can only concatenate|can't multiply sequence",
        "",
        "The two sides of an operator are of kinds that do not go together, such as a list or text "
        "and a number. A list is not an array: work on its items, or use np.array.",
    ),
    ("is not in list|not in tuple|substring not found", "", "The item sought is not there."),
]


def _unknown_name(name: str, frame: FrameType) -> str:
    if name in _IMPORTS:
        return f"This sheet has not imported `{name}`. Add `{_IMPORTS[name]}` above your function."
    known = [*frame.f_locals, *frame.f_globals, "None", "True", "False"]
    if alike := get_close_matches(name, known, n=1, cutoff=0.7):
        return f"Nothing is called `{name}`. Did you mean `{alike[0]}`?"
    return f"Nothing is called `{name}`. Check its spelling, and run the cell that defines it."


def _past_zero(place: Place) -> list[str]:
    """Advice on each `while not x.method()` round this line, which goes on after a result of 0."""
    tests = (ast.unparse(loop.test) for loop in place.loops() if isinstance(loop, ast.While))
    return [
        f"`{test}` holds for a result of 0 too. If the loop should go on only while there is no "
        f"result, test `{test.removeprefix('not ')} is None`."
        for test in tests
        if re.fullmatch(r"not \S+\.\w+\(\)", test)
    ]


def _meaning(error: BaseException, text: str, place: Place, frame: FrameType) -> list[str]:
    if type(error) is NameError and error.name:
        return [_unknown_name(error.name, frame)]
    for pattern, line, meaning in _MEANINGS:
        if (found := re.search(pattern, text)) and re.search(line, place.text):
            overrun = _past_zero(place) if pattern == _EMPTY else []
            return [*overrun, meaning.format(*filter(None, found.groups()))]
    return []


class Elsewhere(Exception):
    """Stands for an exception in another process, where `explain` has put it into `paragraphs`."""

    paragraphs: Sequence[str] = ()


def explain(error: BaseException) -> tuple[str, list[str]]:
    """The status and the text for an exception, with the student's own line if there is one.

    Any of that text may hold a case's arguments, by accident or by design. So all that a hidden
    check says is the kind of exception, if it is one of a few.
    """
    status, paragraphs = _explained(error)
    kind = next((kind.__name__ for kind in _COMMONEST if isinstance(error, kind)), "an error")
    general = f"Your code raised {kind}." if status == "error" else FAILS_A_CASE
    return status, [Quote(text, general, "case") for text in paragraphs]


def _explained(error: BaseException) -> tuple[str, list[str]]:
    notes = [str(note) for note in getattr(error, "__notes__", ())]
    if isinstance(error, Elsewhere):
        return "error", [*error.paragraphs, *notes]
    text = f"{type(error).__name__}: {without_numpy(str(error)[:500])}"
    theirs = [
        (Place(frame.f_code.co_filename, line or 0, frame.f_code.co_name), frame)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if is_theirs(frame.f_code.co_filename)
    ]
    if theirs:
        # A dataclass's own methods have no text to quote.
        place, frame = ([pair for pair in theirs if pair[0].text] or theirs)[-1]
        if isinstance(error, RecursionError):  # the stack may have run out in a helper
            places = [place for place, _ in theirs]
            place = max(places[-20:], key=places.count)
        meaning = _meaning(error, text, place, frame)
        return "error", [*meaning, text, str(place), *notes]
    if isinstance(error, ValueError | TypeError):  # the package has refused the answer
        return "wrong", [without_numpy(str(error)), *notes]
    return "wrong", [f"The check could not use this answer: {without_numpy(repr(error))}", *notes]
