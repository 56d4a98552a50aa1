"""The book, the slides, the sheets and the papers, as a reader of the PDF files finds them."""

import base64
import ctypes
import io
import re
import sys
import zipfile
from fractions import Fraction
from pathlib import Path

import nbformat
import pytest
from nbformat import v4
from PIL import Image

from mclib import cli
from mclib.teach import course
from tests.teach.classroom import moodle_worksheet, notebook, solution

pdfium = pytest.importorskip("pypdfium2")
pytest.importorskip("typst")
pytest.importorskip("pypandoc")

from mclib.teach.printing import documents, trees, typesetting  # noqa: E402

BOOK, SLIDES = Path("pdf/book.pdf"), Path("pdf/slides/a.pdf")


def pdfs(source):
    notebooks = {name: course.to_hand_out(name, source) for name in course.contents(source)}
    return documents.pdfs(source, notebooks, course.other_files(source, notebooks))


def pages(pdf):
    texts = (page.get_textpage().get_text_range() for page in pdfium.PdfDocument(pdf))
    return [" ".join(text.replace("\ufffe", "").split()) for text in texts]  # less the hyphens


def text(pdf):
    return " ".join(pages(pdf))


def pictures(pdf):
    kinds = [pdfium.raw.FPDF_PAGEOBJ_IMAGE]
    return sum(len([*page.get_objects(kinds)]) for page in pdfium.PdfDocument(pdf))


def png():
    Image.new("RGB", (40, 20), "red").save(content := io.BytesIO(), "png")
    return content.getvalue()


def cell(source, slide=None, *, output=None, tags=(), **about):
    metadata = {"tags": list(tags)} | ({"slideshow": {"slide_type": slide}} if slide else {})
    if output is None:
        return v4.new_markdown_cell(source, metadata=metadata)
    outputs = [v4.new_output("display_data", output, metadata=about)]
    return v4.new_code_cell(source, metadata=metadata, outputs=outputs)


def edition(folder, settings='title = "Ours"', **chapters):
    folder.mkdir(exist_ok=True)
    (folder / "course.toml").write_text(f"chapters = {list(chapters)}\n{settings}")
    for name, cells in chapters.items():
        nbformat.write(v4.new_notebook(cells=cells), folder / f"{name}.ipynb")
    return course.at(folder)


def test_no_dollar_or_backslash_of_a_formula_reaches_a_page_of_our_course():
    def prose(tree):  # code may hold either sign, and pictures only take time
        if isinstance(tree, str):
            return tree
        kept = [c for c in tree["children"] if isinstance(c, str) or c["tag"] not in code]
        return tree | {"children": [*map(prose, kept)]}

    code = ("pre", "code", "output", "img")
    cells = [c for name in course.contents() for c in course.to_hand_out(name).cells]
    with_signs = [c for c in cells if re.search(r"[$\\]", c.source + str(c.get("outputs", "")))]
    paper = trees.node("paper", *map(trees.of, with_signs), title="", course="")
    printed = text(typesetting.typeset({BOOK: prose(paper)}, {})[BOOK])
    assert printed.count("∑") > 50
    assert not re.findall(r".{0,30}[$\\].{0,30}", printed)


def test_the_book_has_parts_contents_and_links_that_lead_to_the_right_page(tmp_path):
    first = [cell("# First\n\nSee [there](b.ipynb#The-%CE%B5-rule), not [c](c.ipynb).")]
    second = [cell("# Second"), cell("Filler.\n\n" * 60), cell("## The ε rule\n\nHere it is.")]
    ours = edition(tmp_path, 'title = "Ours"\n[parts]\nb = "Later"', a=first, b=second)
    notebook(tmp_path / "c.ipynb", "md:# Unlisted")
    files = pdfs(ours)
    assert set(files) == {BOOK, SLIDES, Path("pdf/slides/b.pdf")}
    assert files == pdfs(ours)
    book = pages(files[BOOK])
    [place] = [number for number, page in enumerate(book) if "Here it is" in page]
    assert re.search(rf"First[ .]+3 Later[ .]+4 Second[ .]+5 The ε rule[ .]+{place + 1}", book[1])
    assert book[place].endswith(str(place + 1))

    document, raw = pdfium.PdfDocument(files[BOOK]), pdfium.raw
    page, link, position, targets = document[2], raw.FPDF_LINK(), ctypes.c_int(0), []
    while raw.FPDFLink_Enumerate(page, position, link):
        targets.append(
            raw.FPDFDest_GetDestPageIndex(document, raw.FPDFLink_GetDest(document, link))
        )
    assert targets[0] == place
    assert len(targets) == 2  # the other is "Next"


def test_the_book_shows_what_a_reader_sees_and_slides_what_a_hall_sees(tmp_path):
    figure = {"image/png": base64.b64encode(png()).decode()}
    about = {"image/png": {"alt": "A red box"}, "mclib": {"after": "<table><tr><td>Cell</table>"}}
    long_line = "total = " + " + ".join(f"term{n}" for n in range(60)) + "x" * 200
    cells = [
        cell("# Title\n\nOpening.", "slide"),
        cell("Aside. <details><summary>Answer</summary>\n\nOpened.\n\n</details>", "notes"),
        cell("Skipped.", "skip"),
        cell("drawing()", "fragment", output=figure, tags=["plumbing", "widget"], **about),
        cell("".join(f"- item{n}\n" for n in range(60)), "slide"),
        cell(long_line, "subslide", output={"text/plain": "Result"}),
    ]
    files = pdfs(edition(tmp_path, a=cells))
    book, slides = text(files[BOOK]), pages(files[SLIDES])
    assert all(word in book for word in ("Aside", "Opened", "Skipped", "Cell", "term59", "Result"))
    assert "drawing" not in book + slides[0]
    assert b"/Alt(Aredbox)" in files[BOOK].replace(b" ", b"")
    assert pictures(files[BOOK]) == pictures(files[SLIDES]) == 1
    assert len(slides) == 3
    assert slides[0].startswith("Title Opening. Cell")
    assert re.match("Title.*item0.*item59", slides[1])
    assert not re.search("Aside|Skipped", " ".join(slides))
    assert pdfium.PdfDocument(files[SLIDES])[0].get_size() == (960, 540)
    for page in (page for pdf in files.values() for page in pdfium.PdfDocument(pdf)):
        words = page.get_textpage()
        for _, bottom, right, _ in map(words.get_rect, range(words.count_rects())):
            assert bottom > 0
            assert right < page.get_width() - 30


def test_a_sheet_is_blank_and_a_lecture_loses_its_solutions(tmp_path):
    written = "<!-- BEGIN SOLUTION -->\nSECRET\n<!-- END SOLUTION -->"
    ours = edition(tmp_path, a=[cell("# A"), cell(f"Why?\n\n{written}")])
    (tmp_path / "solutions").mkdir()
    notebook(tmp_path / "solutions/a.ipynb", f"md:How?\n\n{written}", solution("x = 'SECRET'"))
    files = pdfs(ours)
    sheet = files[Path("pdf/sheets/a.pdf")]
    assert "How?" in text(sheet)
    assert not any("SECRET" in text(pdf) for pdf in files.values())
    lines = pdfium.PdfDocument(sheet)[0].get_objects([pdfium.raw.FPDF_PAGEOBJ_PATH])
    assert len([*lines]) >= 5 + 4


def test_text_stays_text_and_no_file_outside_the_edition_is_printed(tmp_path):
    (tmp_path / "outside.png").write_bytes(png())
    typed = ['#read("print.typ")', "@someone", "<Your Name>", "$5 or $10", "a // b", "= c ~ d"]
    link = f'<image href="{tmp_path}/outside.png" width="9" height="9"/>'
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9">{link}</svg>'
    cells = [cell(line) for line in typed]
    cells += [cell("```{=typst}\n#panic()\n```"), cell(r'$\text{") #panic() ("}$')]
    cells += [cell(f"![](../outside.png) ![]({tmp_path}/outside.png) ![](link.png) ![](own.png)")]
    ours = edition(tmp_path / "ours", "title = '#panic() $x$'", a=cells)
    (ours.root / "own.png").write_bytes(png())
    (ours.root / "link.png").symlink_to(tmp_path / "outside.png")
    book = pdfs(ours)[BOOK]
    assert not [line for line in [*typed, "#panic() $x$"] if line not in text(book)]
    assert text(book).count("#panic()") == 3
    assert text(book).count("is not included") == 3
    assert pictures(book) == 1
    with pytest.raises(ValueError, match="book.pdf cannot be typeset"):
        pdfs(edition(tmp_path / "ours", a=[cell("draw()", output={"image/svg+xml": svg})]))


def test_a_formula_that_cannot_be_typeset_is_named_and_a_macro_is_expanded(tmp_path):
    cells = [cell(r"$\newcommand{\total}{\sum_i}$"), cell("$$\\total x\n+ y \\tag{7}$$")]
    cells += [cell("| Size | Is |\n|--|--|\n| $|x|$ | large |")]
    assert re.search(r"∑.*\(7\).*Size Is", text(pdfs(edition(tmp_path, a=cells))[BOOK]))
    with pytest.raises(ValueError, match=r"(?s)\$\\unknown x\$ in a.ipynb.*\$\\frac\{1\$ in b"):
        pdfs(edition(tmp_path, a=[cell(r"$\unknown x$")], b=[cell(r"$\frac{1$")]))


@pytest.mark.parametrize("form", ["# Ask {}", "`{}`", r"$\text{{{}}}$"])
def test_a_character_that_no_font_has_is_named_and_not_printed_as_a_box(form, tmp_path):
    rare = "\U00030edd"  # one of the rarest Chinese characters, which no usual font has
    assert "Дž" in text(pdfs(edition(tmp_path, a=[cell(form.format("Дž"))]))[BOOK])
    with pytest.raises(ValueError, match=f"No font on this machine has {rare} .*slides/a.pdf"):
        pdfs(edition(tmp_path, a=[cell(form.format(f"Дž {rare}"))]))


@pytest.mark.parametrize("command", [["export"], ["assign", str(course.home() / course.HOMEWORK)]])
def test_a_missing_extra_is_named_before_any_work(command, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "typst", None)
    monkeypatch.setattr(course, "read", None)
    with pytest.raises(SystemExit, match=r'pip install "\.\[print\]"'):
        cli.main([*command, str(tmp_path / "out"), "--pdf"])
    assert not [*tmp_path.iterdir()]


def test_the_exam_has_a_secret_seed_and_is_never_overwritten(tmp_path):
    command = ["assign", str(course.home() / course.EXAM), str(tmp_path / "june")]
    with pytest.raises(SystemExit, match="Add --pdf"):
        cli.main(command)
    cli.main([*command, "--pdf"])
    [paper], scheme = (tmp_path / "june").iterdir(), tmp_path / "june-mark-schemes/mark-scheme.pdf"
    before = paper.read_bytes()
    assert "96 marks in all" in text(before)
    assert re.search(r"The seed is (\d+)", text(scheme))[1] not in text(before)
    assert "The gaps are" in text(scheme)
    assert "The gaps are" not in text(before)
    with pytest.raises(SystemExit, match="there already"):
        cli.main([*command, "--pdf"])
    assert paper.read_bytes() == before


def test_each_student_gets_a_paper_and_the_answers_to_it_are_kept_apart(tmp_path):
    name, out = "Ann #panic() $x$ <b> *y*", tmp_path / "out"
    (roster := tmp_path / "class.csv").write_text(moodle_worksheet({1: name, 2: "Bob"}), "utf-8")
    homework = course.home() / course.HOMEWORK
    cli.main(["assign", str(homework), str(out), "--roster", str(roster), "--pdf"])
    assert {path.name for path in out.glob("*/*")} == {"homework.ipynb", "paper.pdf"}
    assert all(n.endswith(".ipynb") for n in zipfile.ZipFile(out / "for-moodle.zip").namelist())
    papers = {path.parent.name: text(path) for path in out.glob("*/paper.pdf")}
    assert [name in paper for paper in papers.values()].count(True) == 1
    for student, paper in papers.items():
        scheme = text(tmp_path / "out-mark-schemes" / student / "mark-scheme.pdf")
        for secret in ("Let ε fall to 0", "(m - k)/m * (p + d/2)", "Answer:"):
            assert secret in scheme
            assert secret not in paper
        assert "For the lecturer" not in paper
        # Greedy loses unless arm 3 pays at once, and then keeps arm 2 if that has paid.
        arms = re.search(r"1 (\d+) 1 2 (\d+) (\S+) 0 3 (\d+) (\S+) 0", paper)
        sure, prize, p, jackpot, q = map(Fraction, arms.groups())
        greedy = (1 - q) * (jackpot * q - p * prize * p - (1 - p) * sure)
        assert f"Answer: {greedy} [2 points]" in scheme
