"""grades.csv, which is written and never read."""

from pathlib import Path

from coursework import CourseworkError
from coursework.grading import spreadsheets, storage
from coursework.grading.marks.totals import Result


def write(results: list[Result], out: Path) -> None:
    rows = [["student", "status", *results[0].values, "flags"]]
    for found in results:
        cells = found.record.student, found.record.status, *found.values.values()
        rows.append([*map(spreadsheets.cell, cells), spreadsheets.cell(" | ".join(found.flags))])
    for path in out / "grades.csv", out / "records" / "last-gradebook":
        storage.write(path, "\ufeff" + spreadsheets.csv_text(rows))


def require_unedited(out: Path) -> None:
    """grades.csv is never read, so stop once if anything was typed into it. Sorting is harmless."""
    path, last = out / "grades.csv", out / "records" / "last-gradebook"
    if not path.exists() or (last.exists() and last.read_bytes() == path.read_bytes()):
        return
    typed = _rows(path) - _rows(last) if last.exists() else set()
    kept = storage.back_up(path, out)
    if typed:
        storage.write(path, last.read_bytes())
        raise CourseworkError(
            f"{path} had been edited, as in the row of {min(str(row[0]) for row in typed)!r}. "
            f"It is never read, and your copy is now {kept}. Enter what you typed in marks.xlsx."
        )


def _rows(path: Path) -> set[tuple[str | float, ...]]:
    text = path.read_bytes().decode("utf-8-sig", errors="replace")
    rows = max(
        (rows for _, rows in spreadsheets.readings(text, path)), key=lambda r: len(r[0] if r else r)
    )
    return {
        (
            row[0],
            *(cell if (n := spreadsheets.number(cell)) is None else n for cell in row[1:] if cell),
        )
        for row in rows
        if any(row)
    }
