"""Whether the run that a manifest describes is of the dataset that is asked for, and on which engine it goes on."""

import dataclasses

from sdfcanvas._native import EngineError, __version__, engine_info
from sdfcanvas.datasets._base.source import FINGERPRINT_SCENES
from sdfcanvas.datasets._upgrade import has_consecutive_splits, predates_seamless
from sdfcanvas.datasets._write.batches import prepared
from sdfcanvas.datasets._write.formats import layout_of
from sdfcanvas.datasets._write.likeness import verdicts
from sdfcanvas.datasets._write.manifest import Manifest
from sdfcanvas.datasets._write.planning.plan import Plan

ADVICE = "choose a new or empty folder, or replace the dataset with overwrite=True"


def as_recorded(plan: Plan, manifest: Manifest) -> Plan:
    """The plan by which to read the folder."""
    source, settings = plan.source, dict(plan.settings)
    if has_consecutive_splits(manifest, settings):
        del settings["split_seed"]
    if predates_seamless(manifest, settings):
        source = source.blended_in_order()
        del settings["seamless"]
    return plan if settings == plan.settings else dataclasses.replace(plan, source=source, settings=settings)


def refuse_other_dataset(plan: Plan, manifest: Manifest) -> None:
    plan, earlier, release = as_recorded(plan, manifest), manifest["settings"], manifest["sdfcanvas"]
    folder, wanted = plan.folder, plan.settings
    differing = [name for name in {**wanted, **earlier} if earlier.get(name) != wanted.get(name)]
    # Any other setting says more than a hash does.
    differing.sort(key=lambda name: name == "first_scenes")
    if differing == ["first_scenes"]:
        # The hash changes whenever a release rounds one pixel differently. A finished folder is read back in full.
        has_scenes = not manifest["complete"] and any(folder.receipt(shard).exists() for shard in plan.shards)
        if release == __version__ or (has_scenes and not holds_first_scenes(plan)):
            doubt = "it uses random numbers that do not come from its rng" if release == __version__ else ""
            raise FileExistsError(
                f"{folder.path} holds another dataset: its first scenes are missing or differ from this dataset's. "
                f"Either {' or '.join(plan.source.user_code)} has changed, or "
                f"{doubt or f'sdfcanvas {release} drew them wrongly'}; {ADVICE}"
            )
    elif differing:
        name = differing[0]
        raise FileExistsError(
            f"{folder.path} holds another dataset: in its {folder.manifest.name}, the setting {name} is "
            f"{earlier.get(name)!r}, not {wanted.get(name)!r}; {ADVICE}"
        )


def holds_first_scenes(plan: Plan) -> bool:
    """Whether an unfinished run's first scenes match the dataset's. False if they are missing or damaged."""
    layout = layout_of(plan, "cpu")
    places, file = plan.places(0)[:FINGERPRINT_SCENES], plan.folder.records(0)
    stored = layout.read_shard(0, file.read_bytes() if file.exists() else None, places)
    return all(
        scene.pixels is not None and verdict.pixels == verdict.labels == "same"
        for scene, verdict in verdicts(plan, prepared(layout.plan, places), stored)
    )


def settle_engine(plan: Plan, recorded: dict[str, str] | None, *, is_spread: bool) -> dict[str, str]:
    """One engine for the whole run, since engines differ in their last bits."""
    asked = plan.source.engine
    if asked == "auto" and recorded:
        try:
            info = engine_info(recorded["engine"])
        except (ValueError, EngineError) as error:
            raise type(error)(f"{plan.folder.manifest} names an engine that cannot be used: {error}") from None
    else:
        info = engine_info("cpu" if asked == "auto" and is_spread else asked)
    engine = {"engine": info.engine, "name": info.name}
    if recorded and not engine.items() <= recorded.items():
        raise FileExistsError(
            f"the run in {plan.folder.manifest} began on the engine {recorded['engine']} ({recorded['name']!r}) and "
            f"cannot be resumed on {info.engine} ({info.name!r}); use the original engine, {ADVICE}"
        )
    return engine


def original_engine(plan: Plan, manifest: Manifest) -> str | None:
    """The engine on which this process would write the folder's very bytes, if there is one."""
    if manifest["sdfcanvas"] != __version__:
        return None
    try:
        return settle_engine(plan, manifest["engine"], is_spread=False)["engine"]
    except (FileExistsError, ValueError, EngineError):
        return None
