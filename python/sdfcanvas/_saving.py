"""Writing a file so that a failure leaves the old one."""

import os
import shutil
import uuid
from pathlib import Path


def write_whole(path: Path, content: bytes) -> None:
    # A pipe or a device cannot be replaced, and has no content to lose.
    if path.exists() and not path.is_file():
        path.write_bytes(content)
        return
    file = path.resolve()
    temporary = file.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        if file.exists():
            # Replacing a file takes no permission to write to it.
            file.open("ab").close()
        temporary.write_bytes(content)
        if file.exists():
            shutil.copymode(file, temporary)
        os.replace(temporary, file)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        temporary.unlink(missing_ok=True)
