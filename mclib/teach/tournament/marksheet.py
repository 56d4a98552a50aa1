"""Each student's mark in marks.csv, and the upload that takes the marks to Moodle or Canvas."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from mclib import _table
from mclib._validate import real
from mclib.teach import gradebook
from mclib.teach.gradebook import Column, points
from mclib.teach.roster import Roster
from mclib.teach.tournament import marks, records
from mclib.teach.tournament.entries import Class
from mclib.teach.tournament.standings import Standing


class Marksheet:
    """It is made before any game is played, so that a bad request is refused at once."""

    def __init__(
        self, levels: str, roster: Roster | None, column: str | None, out_of: float | None
    ) -> None:
        self.worth, self.students = marks.levels(levels), roster.students if roster else []
        self.column = gradebook.column(roster, ["tournament"], column)
        maximum = self.column.maximum if self.column else None
        if out_of is not None:
            real("--out-of", out_of, least=1, most=maximum or 10**6)
        self.full = out_of or maximum or 100

    def files(
        self, rows: Sequence[Standing], handed: Class, out: Path
    ) -> tuple[dict[str, bytes], list[str]]:
        """The files by name, and what to tell the lecturer."""
        lines = {s.id: [s.id, s.name, "", "", "nothing was handed in"] for s in self.students}
        by_name, given, nobodys = {row.player.name: row for row in rows}, {}, []
        for name, (_, who, doubt) in handed.owners.items():
            if who is None:
                nobodys.append(["", "", "", "", doubt, name])
            elif name in handed.refused:
                lines[who.id] = [who.id, who.name, "", "", handed.refused[name], name]
            else:
                share, note = marks.mark(by_name[name], rows, self.worth)
                given[who.id] = share * self.full / 100
                figures = points(given[who.id]), points(self.full)
                lines[who.id] = [who.id, who.name, *figures, note, name, str(by_name[name].rating)]
        heading = [*gradebook.COLUMNS, "agent", "rating"]
        table = [line + [""] * (len(heading) - len(line)) for line in (*lines.values(), *nobodys)]
        files = {"marks.csv": gradebook.as_csv([heading, *table])}
        said = list(marks.scale(rows, self.worth))
        said.append(f"Students with a mark: {len(given)} of {len(lines)}. See marks.csv for notes.")
        if self.column:
            files["upload.csv"], steps = _upload(self.column, given, out / ".offered.json")
            said += steps
        return files, said


def require_no_loss(out: Path, handed: Class, sheet: Marksheet | None) -> None:
    """Refuse to replace a class's marks with none, or with those of a few late entries."""
    if not (table := out / "marks.csv").is_file():
        return
    if sheet is None or not sheet.column and (out / "upload.csv").exists():
        raise ValueError(
            f"{table} holds marks, which this run would not bring up to date. Pass --marks and any "
            "--roster as before, or name a new folder."
        )
    rows = _table.rows(table.read_text("utf-8", "replace"), ",")
    marked = {cells[5] for _, cells in rows if cells[6:] and cells[6].lstrip("-").isdecimal()}
    if 2 * len(marked - set(map(gradebook.as_text, handed.owners))) > len(marked):
        raise ValueError(
            f"Most of the agents in {table} are not among these, and would lose their marks. "
            "Give all of the agents, whose saved games still count, or name a new folder."
        )


def _upload(column: Column, given: Mapping[str, float], record: Path) -> tuple[bytes, list[str]]:
    """It replaces only a blank, or a mark that `record` shows to be from an earlier upload."""
    due, kept = {}, []
    with records.remembered(record) as offered:
        for own, mark in given.items():
            there = column.present(own)
            offered[own] = sorted({*offered.get(own, []), points(mark)})
            if there not in ("", *offered[own]):
                kept.append(own)
            elif there != points(mark):
                due[own] = mark
    return column.upload(due), column.told(len(due), kept) + column.steps()[:-1]  # with no feedback
