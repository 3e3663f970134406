"""All that lets what earlier releases stored open: their pickles of datasets and samples, and their folders."""

import sys
from types import ModuleType
from typing import Any

from sdfcanvas.datasets._base.splits import validation_splits

PACKAGE = "sdfcanvas.datasets"
# The pickles of 0.1.0 and 0.2.0 name these modules of the package. Later ones name only the package.
GONE_MODULES = (
    *("_collation", "_dead_leaves", "_flying_shapes", "_keypoint_tensor", "_palette"),
    *("_random_shapes", "_sprites", "_targets", "_textures", "_torchvision"),
)
# What datasets lack that were pickled before they had these options.
ADDED_FIELDS = {"_objects": True, "_min_area": None, "_transform": None, "_seed": 0, "_seamless": "auto"}


class Fields:
    """Stands for a `Palette` or a `Stack`, until `upgraded_state` takes their values."""


def pickled_name(name: str) -> Any:
    if name.startswith("_"):
        raise AttributeError(name)
    return Fields if name in ("Palette", "Stack") else getattr(sys.modules[PACKAGE], name)


def add_gone_modules() -> None:
    for name in GONE_MODULES:
        module = sys.modules[f"{PACKAGE}.{name}"] = ModuleType(f"{PACKAGE}.{name}")
        vars(module)["__getattr__"] = pickled_name


def upgraded_state(state: dict[str, Any]) -> dict[str, Any]:
    """The attributes of a dataset that any release pickled, as they are today."""
    state = ADDED_FIELDS | state
    if "_build" in state:
        state.setdefault("_searched", range(1))
    for name in ("_colors", "_background"):
        if isinstance(state.get(name), Fields):
            state[name] = [] if (listed := state[name].listed) is None else listed.tolist()
    if isinstance(state.get("_own_textures"), Fields):
        old = state["_own_textures"]
        state["_own_textures"] = old.texture, old.length, old.size, old.setting
    return state


def upgraded_settings(settings: dict[str, Any]) -> dict[str, Any]:
    """The settings in a manifest of any version, as they are recorded today."""
    found = dict(settings)
    if (share := found.pop("validation", None)) is not None:
        found["splits"] = validation_splits(share, found["scenes"]["length"])
    return found


def has_consecutive_splits(manifest: dict[str, Any], wanted: dict[str, Any]) -> bool:
    """Before version 3, `Sprites` had no seed, and its splits were consecutive."""
    return wanted.get("split_seed") == 0 and "split_seed" not in manifest["settings"]


def predates_seamless(manifest: dict[str, Any], wanted: dict[str, Any]) -> bool:
    """Before version 3, draws were blended in order. Such a folder also counts as one with the default."""
    return wanted["seamless"] is not True and "seamless" not in manifest["settings"]


def was_never_written(name: str, manifest: dict[str, Any]) -> bool:
    return name == ".huggingface.yaml" and manifest["sdfcanvas"] == "0.1.0"
