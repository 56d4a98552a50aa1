"""A tournament's marks, their upload, and its results under aliases."""

import shutil
from contextlib import chdir
from dataclasses import replace
from pathlib import Path

import pytest

from mclib import cli
from mclib.teach.tournament import bots, marks, referee
from mclib.teach.tournament.players import Player
from mclib.teach.tournament.rules import Game, Rules
from mclib.teach.tournament.standings import Standing
from tests.teach.classroom import canvas_gradebook, download, moodle_worksheet
from tests.teach.tournament.test_command import (
    CAREFUL,
    FIRST,
    WITH_ALIASES,
    WITH_MARKS,
    rows,
    run,
    saved,
    write,
)

(TEMPLATE,) = bots.ladder("template")
WORTH = {"bot:random": 30, "bot:template": 40, "bot:uct-1000": 70}
QUICK = ["--bots=random", "--games=2", "--seconds=0.005"]
FLAT = "--marks=random=50%,template=50%"  # so that no game's result can change a mark


def standing(player, rating, **changes):
    usual = Standing(player, rating, 0, 0, 20, 0, 20, 0, "", ["bot:template"], has_moved=True)
    return replace(usual, **changes)


def mark(rating, ladder=(400, 1000, 1600), source=b"mine", **changes):
    table = list(map(standing, bots.ladder(list(WORTH)), ladder))
    return marks.mark(standing(Player("a", source), rating, **changes), table, WORTH)[0]


def test_a_mark_lies_on_the_line_between_two_bots_and_stops_at_the_ends():
    found = [mark(rating) for rating in (-900, 400, 700, 1000, 1300, 1600, 3000)]
    assert found == [30, 30, 35, 40, 55, 70, 70]


def test_an_agent_that_moves_at_all_beats_a_file_that_never_ran():
    assert (mark(-900, forfeits=40), mark(1000, has_moved=False)) == (30, 0)


@pytest.mark.parametrize("rating", [700, 1300])
def test_luck_does_not_move_the_untouched_template(rating):
    resaved = b"\xef\xbb\xbf# by Ann\r\n" + TEMPLATE.source.replace(b"\n", b"\r\n")
    from_the_notebook = TEMPLATE.source[TEMPLATE.source.index(b"import random") :]
    assert mark(rating, source=resaved) == mark(rating, source=from_the_notebook) == 40
    assert mark(rating, source=TEMPLATE.source.replace(b"min(", b"max(")) != 40


def test_luck_does_not_put_an_attempt_below_the_template_but_many_forfeits_do():
    assert mark(700, beaten_by=[], forfeits=19) == 40
    assert mark(700, beaten_by=[], forfeits=20) == 35


@pytest.mark.parametrize("ladder", [(1200, 1000, 900), (1000, 1000, 1000), (950, 1000, 1001)])
def test_bots_that_finish_close_or_out_of_order_are_put_100_points_from_the_template(ladder):
    assert [mark(rating, ladder) for rating in range(900, 1101, 50)] == [30, 35, 40, 55, 70]
    said = marks.scale(list(map(standing, bots.ladder(list(WORTH)), ladder)), WORTH)
    assert ["out of order" in line for line in said] == [True, False, True]


PEOPLE = {"7001": "Quilla Ames", "7002": "Xerxes Boyd", "7003": "Yolanda Cruz"}
PEOPLE |= {"7004": "Zebedee Dunn", "7005": "Wilhelmina Egan", "7006": "Ulysses Fox"}
ONE_BUG = """
def move(position, seconds):
    if position.player:
        print("Xerxes was here")
        raise type("XerxesError", (Exception,), {})("xerxes")
    return position.safe_moves()[0]
"""


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    """A class from Moodle, whose tournament has been played with no roster and no marks."""
    folder = tmp_path_factory.mktemp("class")
    work = [TEMPLATE.source, ONE_BUG.encode(), b"yolanda(", CAREFUL.encode(), b"%PDF"]
    names = ["a.py", "xerxes.py", "a.py", "a.py", "wilhelmina.pdf"]
    handed = {
        f"{who}_{own}_assignsubmission_file/{name}": source
        for (own, who), name, source in zip(PEOPLE.items(), names, work, strict=False)
    }
    handed["Vesper Gray_7009_assignsubmission_file/a.py"] = FIRST.encode()
    download(folder / "submissions.zip", handed)
    (folder / "grades.csv").write_text(moodle_worksheet(PEOPLE, maximum="20.00"), "utf-8")
    with chdir(folder):
        run("submissions.zip", "results", *QUICK, "--bots=random,template,uct-10000")
    return folder


@pytest.fixture
def here(played, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(played, tmp_path / "copy"))


def test_no_marks_are_invented_and_the_command_says_how_to_ask(here, capsys):
    run("submissions.zip", "results", *QUICK, "--roster=grades.csv")
    assert "For marks, repeat with" in capsys.readouterr().out
    assert {path.name for path in Path("results").glob("*.csv")} == {"games.csv", "standings.csv"}


def test_the_manuals_command_marks_saved_games_for_moodle(here, capsys):
    before = saved(Path("results"))
    cli.main([*WITH_MARKS, *QUICK])
    assert saved(Path("results")) == before
    said = capsys.readouterr().out
    assert "Vesper Gray can get no mark: not on the roster" in said
    assert "feedback.zip" not in said
    table = {row["student"]: row for row in rows(Path("results/marks.csv"))}
    found = {own: row["mark"] for own, row in table.items()}
    assert [found[own] for own in ("7001", "7003", "7005", "7006", "")] == ["8", "0", "", "", ""]
    assert float(found["7002"]) >= 6
    assert "it forfeited" in table["7002"]["note"]
    upload = {row["Identifier"][-4:]: row["Grade"] for row in rows(Path("results/upload.csv"))}
    assert upload == {own: mark for own, mark in found.items() if mark}
    with pytest.raises(SystemExit, match="--roster as before"):  # or 8 of 20 would become 40 of 100
        run("submissions.zip", "results", *QUICK, FLAT)
    assert rows(Path("results/marks.csv")) == list(table.values())


def test_canvas_keeps_an_excusal_and_a_mark_set_by_hand(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(Path("agents"), u1=FIRST, u2=FIRST, u3=FIRST)

    def uploaded(there, *words):
        text = canvas_gradebook({"1": "Lee, Ann", "2": "Kim, Bo", "3": "Day, Cy", "4": "No, Al"})
        for own, mark in there.items():
            text = text.replace(f"u{own},A,4.00,,", f"u{own},A,4.00,{mark},")
        Path("book.csv").write_text(text)
        run("agents", "out", *QUICK, FLAT, "--roster=book.csv", *words)
        return {row["ID"]: row["Sheet one (8)"] for row in rows(Path("out/upload.csv"))}

    with pytest.raises(SystemExit, match="with --column"):
        uploaded({})
    with pytest.raises(SystemExit, match="--out-of must be"):
        uploaded({}, "--column=Sheet one", "--out-of=13")
    assert uploaded({3: "EX"}, "--column=Sheet one") == {"1": "6", "2": "6"}
    later = {1: "6.00", 2: "9.00", 3: "EX"}
    assert uploaded(later, "--column=Sheet one", "--out-of=10") == {"1": "5"}


def test_late_entries_alone_cost_the_class_no_marks_and_the_test_student_does_not_play(tmp_path):
    files = {f"{name}_{n}_9{n}_a.py": FIRST.encode() for n, name in enumerate(["leeann", "kimbo"])}
    download(tmp_path / "all.zip", files | {"studenttest_2_92_a.py": FIRST.encode()})
    run(tmp_path / "all.zip", tmp_path / "out", *QUICK, FLAT)
    before = rows(tmp_path / "out/marks.csv")
    assert [(row["name"], row["mark"]) for row in before] == [("leeann", "50"), ("kimbo", "50")]
    write(tmp_path / "late", cy=FIRST)
    with pytest.raises(SystemExit, match="Give all of the agents"):
        run(tmp_path / "late", tmp_path / "out", *QUICK, FLAT)
    with pytest.raises(SystemExit, match="Pass --marks and any --roster as before"):
        run(tmp_path / "all.zip", tmp_path / "out", *QUICK)
    assert rows(tmp_path / "out/marks.csv") == before


def test_the_public_folder_has_nothing_of_a_students_and_the_key_undoes_it(here):
    cli.main([*WITH_MARKS, *QUICK, "--aliases"])
    public = {p.name: p.read_text("utf-8").lower() for p in Path("results/public").iterdir()}
    assert set(public) == {"index.html", "standings.csv", "games.csv"}
    private = [*PEOPLE, *(name.split()[0].lower() for name in PEOPLE.values()), "vesper", "7009"]
    assert [word for word in private if word in "".join(public.values())] == []
    assert "Xerxes was here" in Path("results/index.html").read_text("utf-8")

    key = {row["alias"]: row["agent"] for row in rows(Path("results/aliases.csv"))}
    named, shown = (rows(Path("results", folder, "standings.csv")) for folder in ("", "public"))
    wins = {key.get(row["agent"], row["agent"]): row["wins"] for row in shown}
    assert wins == {row["agent"]: row["wins"] for row in named}
    pairs = [sorted([g["first"], g["second"]]) for g in rows(Path("results/public/games.csv"))]
    assert pairs == sorted(pairs)  # and not in the order of the names


def test_aliases_last_through_changes_and_differ_in_another_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def key(out):
        cli.main([*WITH_ALIASES[:2], out, *WITH_ALIASES[3:], *QUICK])
        return {row["student"]: row["alias"] for row in rows(Path(out, "aliases.csv"))}

    write(Path("agents"), bo=FIRST, cy=FIRST, di=FIRST)
    first = key("results")
    assert key("other") != first  # they agree by chance once in 10¹⁰
    write(Path("agents"), al=FIRST, bo=CAREFUL)
    run("agents", "results", *QUICK)
    assert list(Path("results/public").iterdir()) == []  # and it never holds names
    assert first.items() < key("results").items()
    Path("results/aliases.json").write_text("{")
    with pytest.raises(SystemExit, match="aliases.json is damaged"):
        key("results")


def test_a_bots_moves_do_not_depend_on_its_opponents_name():
    rules, (bot,) = Rules(Game("connect4")), bots.ladder("random")
    games = [referee.Fixture(rules, bot, Player(name, FIRST.encode()), 0, ()) for name in "ab"]
    one, other = referee.play(games)
    assert one.moves == other.moves
