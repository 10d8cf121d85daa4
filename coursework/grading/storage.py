"""Write files so that an interruption loses nothing."""

import hashlib
import json
import shutil
from itertools import count
from pathlib import Path
from typing import Any


def write(path: Path, content: bytes | str) -> None:
    """Replace a file in one step."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.part")
    draft.write_bytes(content.encode(errors="replace") if isinstance(content, str) else content)
    draft.replace(path)


def back_up(path: Path, out: Path) -> Path:
    copies = (out / "backups" / f"{path.stem}-{i}{path.suffix}" for i in count(1))
    copy = next(copy for copy in copies if not copy.exists())
    copy.parent.mkdir(exist_ok=True)
    return Path(shutil.copytree(path, copy) if path.is_dir() else shutil.copy2(path, copy))


def digest(value: Any) -> str:
    """A short name that changes whenever the value does."""
    content = value if isinstance(value, bytes) else json.dumps(value, sort_keys=True).encode()
    return hashlib.sha256(content).hexdigest()[:12]
