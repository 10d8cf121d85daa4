"""One thing that a marker entered, and the rubric that it may refer to."""

import re
from dataclasses import dataclass, field
from typing import Any

from coursework.authoring.source import Question

# The columns that are not questions. A final mark replaces the total.
ADJUSTMENT, GENERAL, FINAL = "adjustment", "comment", "final"


@dataclass
class Entry:
    student: str  # the id
    column: str  # a question's name, ADJUSTMENT, GENERAL or FINAL
    where: str
    mark: float | None = None
    comment: str = ""
    version: str | None = None  # of the work that it was given to, if that matters
    ticks: list[bool] = field(default_factory=list)  # one for each line of the rubric, or none
    insisted: bool = False  # typed with an exclamation mark
    token: str = ""  # by which a later entry can replace this one's mark
    replaces: list[str] = field(default_factory=list)
    saved: dict[str, Any] = field(default_factory=dict)  # as written.html saved it


def rubric(question: Question) -> list[tuple[float, str]]:
    """The points and the text of each line."""
    lines = re.findall(r"(?ms)^- \((\d+(?:\.\d+)?)\) (.*?)(?=^- \(|\Z)", question.parts["rubric"])
    return [(float(points), text.strip()) for points, text in lines]
