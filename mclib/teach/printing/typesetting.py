"""From trees to PDF files, in a folder that holds nothing but the trees' own pictures."""

import json
import re
import shutil
from base64 import b64decode
from collections.abc import Iterator, Mapping
from os.path import normpath
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unicodedata import category
from urllib.parse import unquote

from mclib._validate import optional
from mclib.teach import course, jobs
from mclib.teach.printing.trees import Node

# Pandoc's own code in a formula only sizes and spaces it. Texts and escapes are skipped.
_CODE = re.compile(r'\\.|"(?:\\.|[^"\\])*"|(#(?!(?:h|scale|box|hide|none)\b))')


def require() -> tuple[Any, ...]:
    """The libraries that printing needs, or an error with the command that adds them."""
    return optional("typst", "print"), optional("pypandoc", "print"), optional("bs4", "print")


def _found(tag: str, tree: Node, file: str = "") -> Iterator[tuple[Node, str]]:
    """The nodes with a tag, each with the name of its notebook."""
    if tree["tag"] == tag:
        yield tree, file
    for child in tree["children"]:
        yield from _found(tag, child, tree.get("file", file)) if isinstance(child, dict) else ()


def _translate(formulas: list[tuple[Node, str]]) -> None:
    """Give each formula its text in Typst, or name those that have none."""
    typst, pandoc, _ = require()
    texts = list(dict.fromkeys(formula["text"] for formula, _ in formulas))
    lua = course.JUPYTER / "templates/formulas.lua"
    answer = pandoc.convert_text(
        json.dumps(texts), "plain", str(lua), ["--quiet"], verify_format=False
    )
    done = dict(zip(texts, json.loads(answer) or [], strict=True))
    compiler, faults = typst.Compiler(b"", ignore_system_fonts=True), list[str]()
    for formula, file in formulas:
        formula["typst"] = text = done[formula["text"]]
        try:
            if text is False or any(_CODE.findall(text)):
                raise typst.TypstError("unknown to pandoc", "")
            compiler.compile(f"#let _ = $ {text} $".encode(), format="svg")
        except typst.TypstError:
            faults.append(f"\n  ${formula['text']}$ in {file}")
    if faults:
        raise ValueError(
            "These formulas cannot be typeset, so nothing was written. Use standard LaTeX in "
            rf"them, and write a dollar sign as \$.{''.join(dict.fromkeys(faults))}"
        )


def _require_fonts(documents: Mapping[Path, Node], folder: str) -> None:
    """Typst prints a box for a character that no font has, and objects only if it makes PDF/A."""
    used = {name: set(json.dumps(tree, ensure_ascii=False)) for name, tree in documents.items()}
    # These are the letters, the numbers, the symbols, and those of a font's own, such as Word's.
    signs = sorted(c for c in set().union(*used.values()) if re.match("[LNS]|Co", category(c)))
    typst, trial, inputs = require()[0], b"#sys.inputs.signs", {"signs": " ".join(signs)}
    try:
        typst.compile(trial, font_paths=[folder], sys_inputs=inputs, pdf_standards="a-2b")
    except typst.TypstError as error:
        # It quotes a missing character, or gives its number. PDF/A's other rules do not bind us.
        said = error.message
        for sign in (c for c in signs if f'"{c}"' in said or f"u{{{ord(c):x}}}" in said):
            places = [name.as_posix() for name in used if sign in used[name]][:3]
            raise ValueError(
                f"No font on this machine has {sign} (U+{ord(sign):04X}), for {', '.join(places)}. "
                "Nothing was written. Replace it, or install a font that has it, such as Noto's."
            ) from None


def typeset(documents: Mapping[Path, Node], files: Mapping[Path, bytes]) -> dict[Path, bytes]:
    """Each document as a PDF. A picture is printed only if it is in a cell, or among `files`."""
    from matplotlib import get_data_path  # whose font our figures use

    typst, everything = require()[0], {"tag": "", "children": documents.values()}
    _translate(list(_found("tex", everything)))
    with TemporaryDirectory() as root:
        for number, (image, file) in enumerate(_found("img", everything)):
            source = unquote(image["of"].get("src", ""))
            content = files.get(Path(normpath(Path(file).parent / source)))
            if source.startswith("data:") and ";base64," in source:
                content, image["of"]["src"] = b64decode(source.partition(",")[2]), ""
            if content:
                Path(root, image.setdefault("path", f"picture-{number}")).write_bytes(content)
        for font in Path(get_data_path(), "fonts/ttf").glob("DejaVuSans*"):
            shutil.copyfile(font, Path(root, font.name))
        _require_fonts(documents, root)
        main = shutil.copyfile(course.JUPYTER / "templates/print.typ", Path(root, "print.typ"))
        compiler = typst.Compiler(main, root=root, font_paths=[root])

        def pdf(name: Path) -> bytes:
            try:
                return compiler.compile(sys_inputs={"tree": json.dumps(documents[name])})
            except typst.TypstError as error:
                raise ValueError(f"{name} cannot be typeset: {error.message}") from None

        return dict(zip(documents, jobs.for_each(pdf, list(documents), 1), strict=True))
