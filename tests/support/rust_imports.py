"""Which Rust files use which. A module is the tuple of its path. A re-exported name counts where it is defined."""

import re
from functools import cache

from support.places import ROOT

USE = re.compile(r"(pub(?:\(\w+\))? )?\buse ([^;<]*);")


def code_of(file):
    """Without comments, tests, and what only looks like a path."""
    text = file.read_text("utf-8").partition("#[cfg(test)]\nmod tests {")[0]
    outer, _, inline = text.partition("\nmod _native {")
    return re.sub(r"//.*|pub\(in [\w:]+\)|\bmod \w+;", "", outer + inline.replace("super::", "self::"))


CODE = {
    tuple(part for part in file.relative_to(ROOT / "src").with_suffix("").parts if part != "mod"): code_of(file)
    for file in (ROOT / "src").rglob("*.rs")
    if file.stem not in ("lib", "tests")
}


def paths_in(tree):
    """`a::{b, c::{self, d}}` has `a::b`, `a::c` and `a::c::d`."""
    while group := re.search(r"([\w:]*)\{([^{}]*)\}", tree):
        spread = ",".join(group[1] + item.strip() for item in group[2].split(",") if item.strip())
        tree = tree[: group.start()] + spread + tree[group.end() :]
    return [tuple(path.split()[0].removesuffix("::self").split("::")) for path in tree.split(",")]


def absolute(module, path):
    """`None` for a path into another crate."""
    while path[0] == "super":
        module, path = module[:-1], path[1:] if path[1] == "super" else ("self", *path[1:])
    if path[0] in ("crate", "self"):
        return (module if path[0] == "self" else ()) + path[1:]
    return module + path if module + path[:1] in CODE else None


@cache
def uses(module):
    """Each name that a module imports from this crate, its path, and whether the module passes it on."""
    paths = [(absolute(module, path), bool(use[1])) for use in USE.finditer(CODE[module]) for path in paths_in(use[2])]
    return [(path[-1], path, is_public) for path, is_public in paths if path]


def home(path):
    length = max(length for length in range(1, len(path) + 1) if path[:length] in CODE)
    module, rest = path[:length], path[length:]
    passed_on = (own for name, own, _ in uses(module) if (name,) == rest[:1] and own != module + rest[:1])
    return next((home(own + rest[1:]) for own in passed_on), module)


def imports(module):
    body = USE.sub("", CODE[module])
    named = {name: path for name, path, is_public in uses(module) if not is_public or re.search(rf"\b{name}\b", body)}
    paths = [path for path in named.values() if path not in CODE]
    for written in re.findall(r"(?<![\w:])\w+(?:::\w+)+", body):
        first, *rest = written.split("::")
        paths.append(named[first] + tuple(rest) if first in named else absolute(module, (first, *rest)))
    return {home(path) for path in paths if path} - {module}
