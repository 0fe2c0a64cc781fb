"""The jobs that read and check a study's inputs. The `data` target and `check` both run these."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from labels_matter.io.assets import Asset
from labels_matter.study.addresses import TOY
from labels_matter.workflow.image_sets import PARTS, THINGS
from labels_matter.workflow.plan import SPOSE, WORD_VECTORS, Plan


@dataclass(frozen=True)
class Preparation:
    """`rule` is also its script's name, and `setting` is the key that its mistakes are told under.

    It reads `assets`, and the files that other jobs make and that are listed in `after`.
    """

    rule: str
    setting: str
    output: Path
    arguments: dict[str, Any]
    assets: Sequence[Asset] = ()
    after: Sequence[Path] = ()


def preparations(plan: Plan) -> Iterator[Preparation]:
    """Each comes after those that it reads. A plan with mistakes gives those that it can."""
    if plan.trains:
        yield from _of_images(plan)
        yield from _of_word_vectors(plan)
        yield from _of_spose(plan)
    yield from _of_people(plan)


def _of_images(plan: Plan) -> Iterator[Preparation]:
    if all(part in plan.images for part in PARTS):
        sets = {part: plan.images[part].selection for part in PARTS}
        stores = list(dict.fromkeys(one.store for one in sets.values()))
        given = {"sets": sets, "taxonomy": plan.listed}
        yield Preparation("count_images", "images", plan.layout.table("images"), given, (), stores)
    for name, settings in plan.study.pretrained.items():
        output = plan.layout.layers(name)
        yield Preparation(
            "check_layer", f"custom_references.{name}", output, {"settings": settings}
        )


def _of_word_vectors(plan: Plan) -> Iterator[Preparation]:
    wanted = dict(plan.vectors)
    if reference := plan.reference_vectors:
        wanted[plan.layout.features(WORD_VECTORS, "categories")] = reference
    if any(vectors.asset.path == plan.files.toy_vectors for vectors in wanted.values()):
        given: dict[str, Any] = {"taxonomy": plan.listed}
        yield Preparation("toy_word_vectors", "word_vectors", plan.files.toy_vectors, given)
    for output, vectors in wanted.items():
        given = {"asset": vectors.asset, "labels": vectors.labels}
        yield Preparation("label_vectors", "word_vectors", output, given, [vectors.asset])
    if reference and plan.concepts and WORD_VECTORS in plan.concept_runs:
        output, assets = (
            plan.layout.features(WORD_VECTORS, THINGS),
            [reference.asset, plan.concepts],
        )
        given = {"asset": reference.asset, "concepts": plan.concepts.path}
        yield Preparation("concept_vectors", "word_vectors", output, given, assets)


def _of_spose(plan: Plan) -> Iterator[Preparation]:
    of_categories = plan.layout.features(SPOSE, "categories")
    if plan.uses_spose and plan.study.spose == TOY:
        yield Preparation("toy_spose_features", "spose", of_categories, {"taxonomy": plan.listed})
    elif assets := plan.spose:
        files = {"embedding": assets[0].path, "concepts": assets[1].path}
        given = {**files, "taxonomy": plan.taxonomy}
        yield Preparation("spose_features", "spose", of_categories, given, assets)
        if SPOSE in plan.concept_runs:
            output, given = plan.layout.features(SPOSE, THINGS), {**files, "taxonomy": None}
            yield Preparation("spose_features", "spose", output, given, assets)


def _of_people(plan: Plan) -> Iterator[Preparation]:
    layout = plan.layout
    given: dict[str, Any]
    for name, assets in plan.judgment_assets.items():
        judgments, *concepts = (asset.path for asset in assets)
        given = {
            "settings": plan.judgment_files[name],
            "path": judgments,
            "concepts": concepts[0] if concepts else None,
            "taxonomy": plan.listed if name in plan.judgments else None,
        }
        output = layout.judgments(name)
        yield Preparation("import_judgments", f"judgments.{name}", output, given, assets)
    for name, settings in plan.simulated.items():
        embedding, output = layout.features(SPOSE, "categories"), layout.judgments(name)
        given = {"settings": settings, "embedding": embedding, "taxonomy": plan.taxonomy}
        given["group_level"] = plan.group_level
        yield Preparation("simulate_judgments", f"judgments.{name}", output, given, (), [embedding])
    for name, assets in plan.rsa_assets.items():
        images, target = plan.rsa_targets[name]
        listing = plan.image_listing(images) if images else None
        output = layout.dissimilarities(name)
        store = listing if images else plan.taxonomy
        given = {"target": target, "paths": [asset.path for asset in assets], "store": store}
        after = [listing] if listing else []
        yield Preparation("import_dissimilarities", f"rsa.{name}", output, given, assets, after)
