"""List the files in a folder or a zip file alike. No name from a zip file is ever made a path."""

import functools
import io
import re
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from coursework import Ungradable
from coursework.platforms import Origin

MB = 1 << 20
MAX_FILE_MB = 100
MAX_DOWNLOAD_MB = 2000
MAX_MEMBERS = 50_000

_UTF_8 = 0x800
_LITTER = ("__MACOSX", "Thumbs.db", "desktop.ini", "__pycache__", "site-packages")
_FAULTS = OSError, EOFError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error


@dataclass(frozen=True)
class File:
    parts: tuple[str, ...]  # a folder's last part is empty
    size: int
    load: Callable[[], bytes]
    path: Path | None = None  # if it is on the disk
    download: str = ""  # the platform's zip file that it came in
    origin: Origin | None = None

    @property
    def name(self) -> str:
        return self.parts[-1]

    @property
    def is_zip(self) -> bool:
        return self.name.lower().endswith(".zip")

    def read(self) -> bytes:
        if self.size > MAX_FILE_MB * MB:
            raise Ungradable("too large", f"{self.name} is over {MAX_FILE_MB} MB")
        try:
            return self.load()
        except _FAULTS as error:
            raise Ungradable("unreadable", f"{self.name} cannot be read ({error})") from None


def _is_litter(parts: tuple[str, ...]) -> bool:
    return any(part.startswith((".", "~$")) or part in _LITTER for part in parts)


def on_disk(path: Path, parts: tuple[str, ...]) -> File:
    def load() -> bytes:
        if path.is_symlink() or not path.is_file():
            raise OSError("it is a link, not a file")
        return path.read_bytes()

    plain = path.is_file() and not path.is_symlink()
    return File(parts, path.lstat().st_size, load, path if plain else None)


def in_folder(folder: Path) -> list[File]:
    files = []
    for path in sorted(folder.rglob("*")):
        parts = path.relative_to(folder).parts
        if path.is_dir() and not path.is_symlink():
            files.append(File((*parts, ""), 0, bytes))
        else:
            files.append(on_disk(path, parts))
    return [file for file in files if not _is_litter(file.parts)]


def in_zip(file: File, most_mb: int = MAX_DOWNLOAD_MB) -> list[File]:
    """The members, each unpacked only when it is read, and no further than its stated size."""
    try:
        archive = zipfile.ZipFile(file.path or io.BytesIO(file.read()))
    except _FAULTS as error:
        raise Ungradable("unreadable", f"{file.name} is not a sound zip file ({error})") from None
    if len(archive.infolist()) > MAX_MEMBERS:
        raise Ungradable("too large", f"{file.name} holds over {MAX_MEMBERS} files")
    files = []
    for member in archive.infolist():
        parts = _parts(member)
        if not parts or ".." in parts or "" in parts[:-1]:
            raise Ungradable("unreadable", f"{file.name} has a path that leads out of it")
        if not _is_litter(parts):
            files.append(File(parts, member.file_size, functools.partial(_unpack, archive, member)))
    if sum(member.size for member in files) > most_mb * MB:
        raise Ungradable("too large", f"{file.name} unpacks to over {most_mb} MB")
    return sorted(files, key=lambda member: member.parts)


def _parts(member: zipfile.ZipInfo) -> tuple[str, ...]:
    """Names are read as UTF-8, since a Mac and many servers write that without saying so."""
    name = member.orig_filename.encode("utf-8" if member.flag_bits & _UTF_8 else "cp437")
    parts = [part for part in re.split(rb"[/\\]", name) if part != b"."]
    return tuple(part.decode(errors="backslashreplace") for part in parts)


def _unpack(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("it is packed by an unusual method")  # Python bounds no other
    with archive.open(member) as stream:
        return stream.read(member.file_size + 1)
