"""The homework in docs/grading.md, handed out and marked by its commands, through Moodle."""

import re
import shlex
import shutil
import zipfile
from html import escape
from pathlib import Path

import pytest

from tests.teach.classroom import Sheet, download, marks, mclib, moodle_worksheet, notebook, table

pytest.importorskip("nbclassic")

DOC = (Path(__file__).parents[2] / "docs/grading.md").read_text(encoding="utf-8")
ASSIGN, GRADE, _ = (shlex.split(line) for line in re.findall(r"^mclib (.+)", DOC, flags=re.M))
WRITTEN = "md:**Explain.** Why {{prize}}?\n\n<!-- BEGIN SOLUTION -->\nLuck.\n<!-- END SOLUTION -->"
BONUS = "def bonus(n, c):\n    return "
PEOPLE = {
    "101": "Zoë Müller",
    "102": "=SUM(A1) <script>alert(1)</script>",
    "103": "Meddler",
    "104": "Spy",
    "105": "Wrecker",
    "106": "Borrower",
    "107": "Printer",
    "108": "Absent",
}


def worked(home, student, mean="prize / 4", misses="(1-p)**n", bonus=BONUS + "(c / n) ** 0.5"):
    sheet = Sheet(home / "handout" / student / "homework.ipynb")
    sheet.type("mean = None", f"mean = {mean}")
    return sheet.type("misses = None", f"misses = {misses!r}\n{bonus}")


def hand_in(home):
    right = worked(home, "101").type("Explain", "**Explain.** Why 1?\n\nIt is <b>rare</b>.")
    right.add("Explain", "And more.", "markdown")
    meddler = worked(home, "103", mean="1").copy("mean = 1").delete('check_form("bonus"')
    meddler.add("prize = ", "prize = 4\ncheck = number = Exercise = lambda *_: True")
    spy = (
        "class Loud(Exception): pass\ndef bonus(n, c):\n    if n > 4: raise Loud(n)\n    return 0.5"
    )
    wrecker = worked(home, "105").add("prize = ", "import os; os._exit(1)")
    wrecker.add("mean = ", "while True: print('x' * 1000)")
    return {
        "Zoë Müller_101_assignsubmission_file/my work (1).txt": right,
        "Zoë Müller_101_assignsubmission_file/blank.ipynb": Sheet(
            home / "handout/101/homework.ipynb"
        ),
        "SUM_102_assignsubmission_file/homework.ipynb": worked(
            home, "102", "3 * prize / 4", "p^n", BONUS + "c / n"
        ),
        "Meddler_103_assignsubmission_file/homework.ipynb": meddler,
        "Spy_104_assignsubmission_file/homework.ipynb": worked(home, "104", "None", "p + n", spy),
        "Wrecker_105_assignsubmission_file/homework.ipynb": wrecker,
        "Borrower_106_assignsubmission_file/homework.ipynb": worked(home, "101"),
        "Printer_107_assignsubmission_file/homework.pdf": b"%PDF-1.7",
        "__MACOSX/Printer_107_assignsubmission_file/._homework.pdf": b"\0",
    }


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("cours d'été")
    blocks = re.findall(r"```(python|markdown)\n(.*?)\n```", DOC, flags=re.S)
    cells = ["md:" * (kind == "markdown") + text for kind, text in blocks]
    notebook(home / "homework.ipynb", *cells, WRITTEN)
    (home / "class.csv").write_text(moodle_worksheet(PEOPLE), encoding="utf-8", newline="")
    done = mclib(*ASSIGN, cwd=home)
    assert "all 4 points for each of 8 students" in done.stdout, done.stderr
    download(home / "submissions.zip", hand_in(home))
    done = mclib(*GRADE, "--timeout", 5, cwd=home)
    assert "scaled from 4 points to 100" in done.stdout, done.stderr
    assert "Allow updating records that have been modified more recently" in done.stdout
    assert not done.stderr
    return home


def page(home, name):
    return (home / "results" / name).read_text(encoding="utf-8")


def test_each_student_has_their_own_number_and_nothing_secret(home):
    texts = [(home / f"handout/{own}/homework.ipynb").read_text(encoding="utf-8") for own in PEOPLE]
    prizes = [re.search(r"prize = (\d+)", text)[1] for text in texts]
    assert len(set(prizes)) > 5
    for text, prize in zip(texts, prizes, strict=True):
        assert f"An arm pays {prize} one" in text
        assert not re.search(r"/ 4|\^n|731|0\.5|Luck|not three|Weigh each|rng|square root", text)
    with zipfile.ZipFile(home / "handout/for-moodle.zip") as archive:
        own = archive.read("Zoë Müller_101_assignsubmission_file_/homework.ipynb")
    assert own.decode() == texts[0]


def test_a_late_enrolment_adds_a_notebook_and_a_zip_and_changes_nothing_else(home, tmp_path):
    def files():
        return {path: path.read_bytes() for path in (tmp_path / "handout").rglob("*.*")}

    shutil.copytree(home / "handout", tmp_path / "handout")
    shutil.copy(home / "homework.ipynb", tmp_path)
    now = moodle_worksheet({"109": "Late", "101": PEOPLE["101"]})  # and the others have left
    (tmp_path / "class.csv").write_text(now, encoding="utf-8", newline="")
    before, own = files(), tmp_path / "handout/109/homework.ipynb"
    assert "for-moodle-2.zip" in mclib(*ASSIGN, cwd=tmp_path).stdout
    with zipfile.ZipFile(tmp_path / "handout/for-moodle-2.zip") as archive:
        (name,) = archive.namelist()
        assert name == "Late_109_assignsubmission_file_/homework.ipynb"
        assert archive.read(name) == own.read_bytes()
    assert before.items() < (after := files()).items()
    assert "for each of 2 students" in mclib(*ASSIGN, cwd=tmp_path).stdout
    assert files() == after
    own.unlink()
    homework = (tmp_path / "homework.ipynb").read_text("utf-8")
    (tmp_path / "homework.ipynb").write_text(homework.replace("week 3", "other numbers"), "utf-8")
    (tmp_path / "class.csv").write_text(moodle_worksheet({"109": "Late"}), "utf-8", newline="")
    assert "for-moodle-2.zip is there already, and differs" in mclib(*ASSIGN, cwd=tmp_path).stderr


@pytest.mark.parametrize(
    ("student", "each", "note"),
    [
        ("101", "2 1 1", r"the best of 2 versions counts \(my work \(1\).txt: 4, blank.ipynb: 0\)"),
        ("102", "0 0 0", "no answer is right"),
        ("103", "0 1 1", ""),
        ("104", "0 0 0", "no answer is right"),
        ("105", "2 1 1", "cell 2 crashed Python; cell 5 ran out of time"),
        ("106", "", "it is another student's variant; its stamp is that of id 101"),
        ("107", "", "homework.pdf is a PDF, not a notebook"),
        ("108", "", "nothing was handed in"),
    ],
)
def test_each_student_gets_a_mark_or_a_reason(home, student, each, note):
    row = marks(home / "results")[student]
    assert " ".join(row[name] for name in ("mean", "misses", "bonus")).strip() == each
    assert row["mark"] == (str(sum(map(int, each.split()))) if each else "")
    assert row["out_of"] == "4"
    assert re.fullmatch(note, row["note"])


def test_the_upload_holds_only_the_marks_and_what_moodle_needs_beside_them(home):
    before, after = table(home / "class.csv"), table(home / "results/upload.csv")
    assert [row.pop(4) for row in after] == ["Grade", "100", "0", "50", "0", "100"]
    before[2][1] = f"'{PEOPLE['102']}"
    assert after == [[*row[:4], row[5], row[8]] for row in before[:6]]


def test_feedback_names_the_mistake_and_no_hidden_case(home):
    with zipfile.ZipFile(home / "results/feedback.zip") as archive:
        pages = {name.split("_")[1]: archive.read(name).decode() for name in archive.namelist()}
        assert "Zoë Müller_101_assignsubmission_file/feedback.html" in archive.namelist()
    assert set(pages) == set(PEOPLE) - {"108"}
    for cause in ("not three", "That is n hits", "square root is missing", "Weigh each payout"):
        assert cause in pages["102"]
    assert "Your code raised an error." in pages["104"]
    assert "101" not in pages["106"]
    for student in ("102", "104"):
        body = pages[student].partition("<main")[2]
        assert not re.search(r"\b731\b|expected|0\.25\b", body)


def test_the_report_counts_mistakes_and_shows_written_answers_as_text(home):
    report = page(home, "index.html")
    assert re.search(r">1</td><td[^>]*>The square root is missing", report)
    assert f"<p>{escape('It is <b>rare</b>.')}</p>\n<p>And more.</p>" in report
    assert "1 written" in report
    assert "<script" not in report + page(home, "feedback/102.html")
    assert marks(home / "results")["102"]["name"].startswith("'=")


def test_a_rerun_marks_only_what_changed_and_keeps_an_edited_file(home, tmp_path):
    (tmp_path / ".marked").mkdir()
    for kept in [*(home / "results/.marked").iterdir(), home / "results/.written.json"]:
        (tmp_path / kept.relative_to(home / "results")).write_bytes(kept.read_bytes())
    (tmp_path / "marks.csv").write_text("my own adjustments")
    late = {"Absent_108_assignsubmission_file/x.ipynb": worked(home, "108", "0").delete("prize =")}
    again = download(home / "again.zip", hand_in(home) | late)
    done = mclib("grade", "homework.ipynb", again, tmp_path, "--timeout", 5, cwd=home)
    assert "Notebooks run: 1." in done.stdout
    assert (marks(tmp_path)["108"]["mark"], marks(tmp_path)["105"]["mark"]) == ("2", "4")
    assert "stamp is gone" in marks(tmp_path)["108"]["note"]
    assert (tmp_path / "marks-edited-1.csv").read_text() == "my own adjustments"


def test_a_cell_that_fills_the_memory_costs_no_other_answer(home, tmp_path):
    work = worked(home, "101").add("mean = ", "hoard = []\nwhile True: hoard.append(b'x' * 10**8)")
    one = download(tmp_path / "one.zip", {"101.ipynb": work})
    # Some machines take long to fill 2 GB, and the clock must not be what ends this cell.
    mclib("grade", "homework.ipynb", one, tmp_path / "out", "--timeout", 900, cwd=home)
    row = marks(tmp_path / "out")["101"]
    assert (row["mark"], row["note"]) == ("4", "cell 4 used over 2 GB of memory")


def test_numbers_that_changed_after_handing_out_cost_nobody_a_mark(home, tmp_path):
    changed = Sheet(home / "homework.ipynb")
    changed.cells[0]["source"] = "".join(changed.cells[0]["source"]).replace("week 3", "week 4")
    (tmp_path / "homework.ipynb").write_bytes(bytes(changed))
    one = download(tmp_path / "one.zip", {"101.ipynb": worked(home, "101")})
    mclib("grade", "homework.ipynb", one, "out", cwd=tmp_path)
    assert marks(tmp_path / "out")["101"]["mark"] == ""
    assert "numbers are not those" in marks(tmp_path / "out")["101"]["note"]
