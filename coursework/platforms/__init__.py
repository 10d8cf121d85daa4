"""The files of learning platforms: the names in a download, the roster, and the way back."""

import re
from dataclasses import dataclass

Rows = list[list[str]]


@dataclass(frozen=True)
class Origin:
    """What a platform's name for a file says about it."""

    platform: str
    user: str  # the platform's id, which never changes
    name: str  # the student's, which may
    file: str  # the student's own name for the file
    number: str = ""  # higher for a later upload, where the platform counts them
    late: bool = False

    @property
    def key(self) -> str:
        return f"{self.platform} {self.user}"

    @property
    def student(self) -> str:
        return "_".join(filter(None, [self.name, self.user]))

    def is_named_like(self, other: "Origin") -> bool:
        """Whether the names could be one person's: reordered, respelt, or with a part changed."""
        first, second = (re.sub(r"[\W_]", "", origin.name.casefold()) for origin in (self, other))
        shared = any(first[i : i + 3] in second for i in range(max(1, len(first) - 2)))
        return shared or sorted(first) == sorted(second) or "participant" in (first, second)


@dataclass
class Member:
    """A student on a roster."""

    origin: Origin
    aliases: list[str]  # the name, logins and numbers that the roster knows them by
    row: list[str]


@dataclass
class Roster:
    """The part of a platform's file that is to be filled in and uploaded."""

    platform: str
    top: Rows  # the rows above the students
    members: list[Member]
    column: int  # where the mark goes
    maximum: str  # as the platform wrote it, or empty
    separator: str = ","

    def member(self, key: str) -> Member | None:
        return next((member for member in self.members if member.origin.key == key), None)
