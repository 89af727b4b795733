"""Replaces an owner's file so that a failed write leaves it unchanged."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replace_atomically(path: Path) -> Iterator[Path]:
    """Yield a temporary path to write, which then replaces `path`. Symbolic links and permissions are preserved."""
    target_path = path.resolve()
    temporary_path = target_path.with_name(f".{path.name}")
    try:
        yield temporary_path
        if target_path.exists():
            shutil.copymode(target_path, temporary_path)
        temporary_path.replace(target_path)
    finally:
        temporary_path.unlink(missing_ok=True)
