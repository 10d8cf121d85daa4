"""The files of learning platforms: the names in a download, the roster, and the way back."""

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
