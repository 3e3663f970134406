"""The Python files import each other one way, as docs/architecture.md says, and each class has a name of its own."""

import ast
import re
from collections import Counter
from graphlib import TopologicalSorter

from support.places import ROOT, TESTS

DATASETS = "sdfcanvas.datasets."


def module_name(file):
    return ".".join(file.relative_to(ROOT / "python").with_suffix("").parts).removesuffix(".__init__")


FILES = [file for file in (ROOT / "python").rglob("*") if file.suffix in (".py", ".pyi")]
TREES = {module_name(file): ast.parse(file.read_bytes()) for file in FILES}


def imports(tree):
    """The package's modules that it names, also inside functions, under `TYPE_CHECKING`, and in strings."""
    found = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            found.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, "imports are absolute"
            found.update(full if (full := f"{node.module}.{one.name}") in TREES else node.module for one in node.names)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str) and node.value.startswith(DATASETS):
            found.add(node.value)
    return found & TREES.keys()


def test_no_files_import_each_other_in_a_circle():
    TopologicalSorter({name: imports(tree) for name, tree in TREES.items()}).prepare()


def test_the_parts_of_datasets_import_what_the_architecture_says():
    section = (ROOT / "docs/architecture.md").read_text("utf-8").partition("| Part | Responsibility | Imports |")[2]
    rows = re.findall(r"^\| `(\S+)` \|.*\|(.*)\|$", section.partition("\n\n")[0], re.MULTILINE)
    stated = {part: set(re.findall("`(.*?)`", others)) for part, others in rows}
    TopologicalSorter(stated).prepare()

    def part_of(module):
        path = module.removeprefix(DATASETS).replace(".", "/") + "/"
        return max((part for part in stated if path.startswith(part + "/")), key=len, default=module)

    found = {}
    for name, tree in TREES.items():
        if name.startswith(DATASETS):
            others = {part_of(other) for other in imports(tree) if other.startswith(DATASETS[:-1])}
            found.setdefault(part_of(name), set()).update(others - {part_of(name)})
    assert found == stated


def test_each_class_has_a_name_of_its_own():
    names = Counter(node.name for tree in TREES.values() for node in ast.walk(tree) if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


def test_no_test_file_is_imported():
    """The text is searched, to include the programs that tests run in new processes."""
    tests = "|".join(file.stem for file in TESTS.rglob("test_*.py"))
    statement = re.compile(rf"\b(from|import) [\w.]*\b({tests})\b")
    assert [file.name for file in TESTS.rglob("*.py") if statement.search(file.read_text("utf-8"))] == []
