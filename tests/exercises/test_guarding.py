"""A check survives whatever the answer does. Here the limits are cut, to keep the tests short."""

import itertools
import logging
import sys
import threading
import time
import warnings

import numpy as np
import pytest

from mclib.exercises import attempted, check, guard
from mclib.exercises.guarding import console, watchdog
from tests.exercises.verdicts import accepts, rejects


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(watchdog, "WORK", 0.3)


def silent(*_):
    while True:
        pass


def in_a_library(*_):
    while True:
        np.sort(np.arange(10**6))


def asleep(*_):
    while True:
        time.sleep(0.01)


def catching(*_):
    caught = []
    while True:
        try:
            while caught is not None:
                try:
                    np.sort(np.arange(10**5))
                except BaseException as error:
                    caught.append(error)
        except:  # noqa: E722
            continue


def swallowing(*_):
    def helper():
        try:
            time.sleep(0.01)
        finally:
            return  # noqa: B012

    while True:
        try:  # noqa: SIM105
            helper()
        except:  # noqa: E722
            pass


def draining(*_):
    def numbers():
        while True:
            yield 1

    return sum(numbers())


def counting(*_):
    for _ in itertools.count():
        pass


ENDLESS = [silent, in_a_library, asleep, catching, swallowing, draining]


@pytest.mark.parametrize("answer", ENDLESS)
def test_an_endless_loop_is_stopped_and_quoted(answer):
    tracer = sys.gettrace()
    rejects("ucb-comeback", answer, "was stopped", "of its cell:\n    while ")
    assert sys.gettrace() is tracer


def test_an_endless_for_loop_is_stopped_too():
    rejects("ucb-comeback", counting, "was stopped", "for _ in itertools.count()")


def counting_down(*_):
    left = 10**12
    while left:
        left -= 1


def summing(*_):
    return sum(i for i in range(10**12))


def leaving_by_return(*_):
    left = 10**12
    while True:
        if not (left := left - 1):
            return


def leaving_by_an_exception(*_):
    items = iter(range(10**12))
    try:
        while True:
            next(items)
    except StopIteration:
        pass


@pytest.mark.parametrize(
    "answer", [counting_down, summing, leaving_by_return, leaving_by_an_exception]
)
def test_code_that_would_end_is_stopped_without_being_called_endless(answer):
    with pytest.raises(ValueError, match="It may be right") as stopped:
        guard(answer)()
    assert "endless" not in str(stopped.value)


def test_a_loop_with_no_way_out_is_called_endless():
    rejects("ucb-comeback", silent, "endless loop", "no `break` or `return`")


def stripping(text):
    while text.startswith(" "):
        text.lstrip()


def queueing(text):
    waiting = [text]
    while waiting:
        waiting.reverse()
        time.sleep(0)


def test_a_result_that_a_loop_throws_away_is_pointed_out():
    with pytest.raises(ValueError, match=r"what `lstrip` returns.*`text = text.lstrip\(...\)`"):
        guard(stripping)(" ")


def test_a_lists_method_and_a_modules_function_need_not_have_their_results_kept():
    with pytest.raises(ValueError, match="It may be right") as stopped:
        guard(queueing)(" ")
    assert "throws away" not in str(stopped.value)


def test_a_loop_that_fills_the_memory_is_stopped_early(monkeypatch):
    def hoarding(*_):
        kept = []
        while True:
            kept.append([0] * 1000)

    monkeypatch.setattr(watchdog, "WORK", 5)
    monkeypatch.setattr(watchdog, "MEMORY", 50 * 2**20)
    rejects("ucb-comeback", hoarding, "filling the memory")


def test_a_loop_is_stopped_in_a_policy_that_the_simulator_calls():
    def policy(means, pulls, plays, rng):
        while plays > 100:
            pass
        return means.argmax(axis=1)

    rejects("regret-crowd", policy, "was stopped", "while plays > 100")


def test_a_loop_is_stopped_in_a_method():
    class Game:
        player = 0
        moves = play = outcome = silent

    rejects("uct-new-game", Game, "endless loop")


def test_endless_recursion_and_endless_results_are_named():
    def value(tree):
        return value(tree)

    rejects("dice-expectimax", value, "endless recursion", "return value(tree)")
    rejects("scrabble-survivors", lambda results, errors: itertools.count(), "had not ended")


def test_a_right_answer_may_take_far_longer_in_all_than_one_call_may():
    def slow(mean, pulls, level, c):
        until = time.process_time() + 0.12
        while time.process_time() < until:
            pass
        time.sleep(0.35)
        return np.exp(pulls * max(level - mean, 0) ** 2 / c)

    accepts("ucb-comeback", slow)


def test_a_slow_machine_is_allowed_more_time(monkeypatch):
    def slow():
        until = time.process_time() + 1.2
        while time.process_time() < until:
            pass
        return "done"

    monkeypatch.setattr(watchdog, "_slowness", lambda: 5)
    monkeypatch.setattr(watchdog, "WAIT", 100)
    assert guard(slow)() == "done"


@pytest.mark.parametrize(
    ("answer", "told"),
    [
        (lambda *_: input("mean?"), "input()"),
        (lambda *_: exit(), "exit()"),
        (lambda *_: sys.exit(1), "exit()"),
    ],
)
def test_input_and_exit_are_refused(answer, told):
    rejects("ucb-comeback", answer, told)


def test_only_the_first_lines_are_shown(capsys):
    log = logging.Logger("answer")
    log.addHandler(logging.StreamHandler())

    def chatty(mean, pulls, level, c):
        for i in range(1000):
            print(i, flush=True)
            print(i, file=sys.stderr)
            log.warning(i)
        return np.exp(pulls * max(level - mean, 0) ** 2 / c)

    accepts("ucb-comeback", chatty)
    print("after")
    out, err = capsys.readouterr()
    assert (len(out.splitlines()), err) == (console.LINES + 2, "")
    assert out.endswith("Only the first lines are shown.\nafter\n")


def test_one_endless_line_is_cut(capsys):
    check("ucb-comeback", lambda *_: print("x" * 10**6, end=""))
    assert len(capsys.readouterr().out) < 400


def failing(*_):
    raise ValueError("x" * 10**6)


@pytest.mark.parametrize(
    "answer",
    [
        failing,
        lambda *_: dict.fromkeys(range(10**5)),
        lambda *_: [[0] * 1000] * 1000,
        lambda *_: 10**10_000,
        lambda *_: "\ud800" * 10**6,
        lambda *_: warnings.no_such_thing,
    ],
)
def test_a_verdict_is_short_whatever_the_answer_gives(answer):
    verdict = check("ucb-comeback", answer)
    assert not verdict
    assert len(repr(verdict).encode()) < 3000


def test_an_interrupt_passes_on_without_the_librarys_traceback():
    def interrupted(*_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt, match="ucb-comeback was stopped"):
        check("ucb-comeback", interrupted)


def test_a_guard_stops_a_loop_in_any_thread():
    errors = []

    def widget():
        try:
            guard(catching)()
        except ValueError as error:
            errors.append(str(error))

    thread = threading.Thread(target=widget, daemon=True)
    thread.start()
    thread.join(20)
    assert "was stopped" in errors[0]


def test_a_guard_shows_the_first_lines_of_all_its_calls_together(capsys):
    guarded = guard(lambda i: print(i) or i)
    assert [guarded(i) for i in range(100)] == list(range(100))
    assert len(capsys.readouterr().out.splitlines()) == console.LINES + 1


def test_a_guarded_blank_is_still_blank():
    assert not attempted(guard(lambda: None))
    assert attempted(guard(silent))


def test_the_patrol_parses_no_code_while_a_call_is_within_its_time(monkeypatch):
    """On Python 3.11 that could make a parse in the student's own thread fail."""
    parsed = []
    monkeypatch.setattr(watchdog.Place, "loops", lambda place: parsed.append(place) or [])
    watchdog.watched(lambda: time.sleep(0.5), seconds=60)
    assert parsed == []


def test_the_patrol_reads_each_line_of_a_slow_call_once(monkeypatch):
    read = []
    monkeypatch.setattr(watchdog, "_may_be_in_a_while", read.append)
    with pytest.raises(watchdog.Stopped):
        watchdog.watched(silent)
    assert len(read) == len(set(read))
