"""`save` replaces a file whole or not at all."""

import os
import threading

import pytest
from PIL import Image

import sdfcanvas as sc

from support.processes import run
from support.system import needs_unix


@needs_unix
def test_on_a_full_disk_the_old_file_stays(tmp_path):
    sc.Canvas(2, 1, background="red").save(file := tmp_path / "a.png")
    before = file.read_bytes()
    program = f"""
    import resource
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
    try:
        sc.Canvas.from_array(np.random.default_rng(0).random((64, 64))).save({str(file)!r}, engine="cpu")
    except OSError as error:
        print(error.filename)
    """
    assert run(program) == f"{file}\n"
    assert list(tmp_path.iterdir()) == [file] and file.read_bytes() == before


@needs_unix
def test_a_link_and_the_files_permissions_stay(tmp_path):
    (file := tmp_path / "a.png").touch(0o640)
    (link := tmp_path / "latest.png").symlink_to(file)
    sc.Canvas(2, 1).save(link)
    assert link.is_symlink() and file.stat().st_mode & 0o777 == 0o640
    with Image.open(file) as image:
        assert image.size == (2, 1)


@needs_unix
def test_a_pipe_is_written_to(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=sc.Canvas(2, 1).save, args=[pipe]).start()
    assert pipe.read_bytes().startswith(b"\x89PNG") and pipe.is_fifo()


def test_a_missing_folder_is_named_by_the_given_path(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"a\.png"):
        sc.Canvas(2, 1).save(tmp_path / "missing" / "a.png")
