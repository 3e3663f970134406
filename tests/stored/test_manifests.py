"""A manifest is read however an editor saved it, and a damaged one is refused with its name and the cause."""

import functools
import json
import operator
import os
import shutil
from pathlib import Path

import pytest

import sdfcanvas as sc

from support.datasets.folders import contents, is_complete, write
from support.datasets.released_folders import unpacked, write_case
from support.places import STORED

TEXT = (STORED / "dataset-v1/sdfcanvas.json").read_text()
MISSING = object()


def write_again(folder, **options):
    return write(sc.datasets.RandomShapes(4, size=16, count=(1, 2), radius=(3, 6)), folder, "coco", 2, **options)


def stored(tmp_path, content, name="dataset-v1"):
    folder = shutil.copytree(STORED / name, tmp_path / "out")
    (folder / "sdfcanvas.json").write_bytes(content)
    return folder


def edited(field, value, **others):
    manifest, (*parents, name) = json.loads(TEXT) | others, field.split(".")
    parent = functools.reduce(operator.getitem, parents, manifest)
    if value is MISSING:
        del parent[name]
    else:
        parent[name] = value
    return json.dumps(manifest).encode()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_it_may_be_saved_on_windows(tmp_path, encoding):
    before = contents(folder := stored(tmp_path, TEXT.replace("\n", "\r\n").encode(encoding)))
    assert contents(write_again(folder)) == before


@pytest.mark.parametrize(("field", "value"), [("settings.shard_size", 2.0), ("engine.note", "mine")])
def test_harmless_edits_still_resume(tmp_path, field, value):
    assert is_complete(write_again(stored(tmp_path, edited(field, value, complete=False), "dataset-v1-unfinished")))


DAMAGE = {
    "it is empty": b"",
    "it is empty;": bytes(500),
    "not valid JSON at line 4, column 15": TEXT.replace("true", "True").encode(),
    "not valid JSON at line 3": TEXT[:30].encode(),
    "not UTF-8 text at byte 2": b'{"\xe9": 1}',
    "nested too deeply": b"[" * 200_000,
    "must be a JSON object": b"null",
    "'format_version': it is missing": b"{}",
    "'format_version': it must be a number, not '1'": edited("format_version", "1"),
    "'complete': it must be true or false, not 'true'": edited("complete", "true"),
    "'engine': it must be an object": edited("engine", "cpu"),
    "'engine.engine': it must be a string, not 5": edited("engine.engine", 5, complete=False),
    "'engine.name': it is missing": edited("engine.name", MISSING, complete=False),
    "'settings.format': it must be one of coco": edited("settings.format", ["coco"]),
    "'settings.scenes.step': it must be an integer other than 0": edited("settings.scenes.step", 0),
    "'settings.shard_size': it must be a positive integer": edited("settings.shard_size", None),
    "'settings.validation': it must be a number from 0 to 1": edited("settings.validation", float("inf")),
    "'shards': it must be a list of receipts": edited("shards", [{"labels": []}]),
    "'files': it must be an object with a size": edited("files", {"annotations.json": 5}),
    "'settings.seed': it must be an integer, not '0'": edited("settings.seed", "0"),
}


@pytest.mark.parametrize("cause", DAMAGE)
def test_damage_is_named(tmp_path, cause):
    before = contents(folder := stored(tmp_path, DAMAGE[cause]))
    for options in ({}, {"overwrite": True}):
        with pytest.raises(FileExistsError) as caught:
            write_again(folder, **options)
        assert str(folder / "sdfcanvas.json") in str(caught.value) and cause in str(caught.value)
    assert contents(folder) == before


def test_an_unknown_engine_is_traced_to_the_manifest(tmp_path):
    folder = stored(tmp_path, edited("engine.engine", "tpu", complete=False), "dataset-v1-unfinished")
    with pytest.raises(ValueError, match=r"sdfcanvas\.json names an engine.*tpu"):
        write_again(folder)


@pytest.fixture
def written_manifests(monkeypatch):
    found, replace = [], os.replace

    def noting(source, destination):
        if Path(destination).name == "sdfcanvas.json":
            found.append(json.loads(Path(source).read_bytes()))
        replace(source, destination)

    monkeypatch.setattr(os, "replace", noting)
    return found


@pytest.mark.parametrize("job", ["resume", "overwrite", "mend"])
def test_only_the_current_version_is_written_into_an_old_folder(tmp_path, written_manifests, job):
    if job == "mend":
        (unpacked("shapes-yolo", tmp_path) / "images/val/00000007.png").unlink()
        write_case("shapes-yolo", tmp_path)
    else:
        name = "dataset-v1-unfinished" if job == "resume" else "dataset-v1"
        write_again(shutil.copytree(STORED / name, tmp_path / "out"), overwrite=job == "overwrite")
    # One while the old files are deleted, one while the new are written, and one at the end.
    assert [manifest["format_version"] for manifest in written_manifests] == [3, 3, 3]
    assert not any("validation" in manifest["settings"] for manifest in written_manifests)
