"""The Rust files import each other one way, as docs/architecture.md says, and names and tolerances stand once."""

import re
from collections import Counter
from graphlib import TopologicalSorter

from support.places import ROOT
from support.rust_imports import CODE, imports

GRAPH = {module: imports(module) for module in CODE}
FOLDERS = {module[:-1] for module in CODE}


def between_children(folder):
    """The imports between the files and folders in it."""
    depth = len(folder)
    inside = {module: module[depth] for module in CODE if module[:depth] == folder and module != folder}
    graph = {child: set() for child in inside.values()}
    for module, child in inside.items():
        graph[child].update({inside[other] for other in GRAPH[module] if other in inside} - {child})
    return graph


def test_no_files_or_folders_import_each_other_in_a_circle():
    TopologicalSorter(GRAPH).prepare()
    for folder in FOLDERS:
        TopologicalSorter(between_children(folder)).prepare()


def test_folders_import_in_the_order_that_the_architecture_gives():
    page = (ROOT / "docs/architecture.md").read_text("utf-8")
    rows = re.findall(r"^\| `src/(\S*)` \| (`.*`) \|$", page, re.MULTILINE)
    stated = {tuple(filter(None, path.split("/"))): re.findall("`(.*?)`", order) for path, order in rows}
    found = {folder: {other[-1] for other in FOLDERS if other and other[:-1] == folder} for folder in FOLDERS}
    assert {folder: set(order) for folder, order in stated.items()} == {k: v for k, v in found.items() if len(v) > 1}
    for folder, order in stated.items():
        graph = between_children(folder)
        for place, child in enumerate(order):
            assert not graph[child] & set(order[:place]), (*folder, child)


def test_the_documents_name_files_that_exist():
    for page in ("docs/architecture.md", "CONTRIBUTING.md"):
        named = re.findall(r"`((?:\w+/)+\w+\.(?:rs|wgsl|pyi?))`", (ROOT / page).read_text("utf-8"))
        bases = (ROOT, ROOT / "src", ROOT / "python/sdfcanvas/datasets", ROOT / "python/sdfcanvas/datasets/_write")
        assert [name for name in named if not any((base / name).exists() for base in bases)] == []


def test_each_type_has_a_name_of_its_own():
    """The stored types are named after the live ones that they stand for."""
    live = "\n".join(code for module, code in CODE.items() if module[0] != "stored")
    definition = r"^(?:(?:pub\S* )?(?:struct|enum|trait|type) |choices! \{\s*)(\w+)"
    assert [name for name, count in Counter(re.findall(definition, live, re.MULTILINE)).items() if count > 1] == []


def test_tolerances_stand_in_one_file():
    """The datasets' numbers define their scenes, and those from 1e-18 down only keep a quotient finite."""
    others = {module: code for module, code in CODE.items() if module[0] != "datasets" and module[-1] != "tolerance"}
    small = re.compile(r"(?<![\w.])\d(\.\d)?e-(\d|1[0-7])\b|\b0\.00\d\b")
    assert [module for module, code in others.items() if small.search(code)] == []
