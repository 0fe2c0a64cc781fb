"""The jobs that read and check a study's inputs. The `data` target and `check` both run these."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from labels_matter.common.runs import NO_SEED, SPOSE, WORD_VECTORS, Run
from labels_matter.study.addresses import TOY
from labels_matter.study.taxonomy import BASIC, Taxonomy
from labels_matter.workflow.image_sets import PARTS, THINGS
from labels_matter.workflow.input_files import Preparation
from labels_matter.workflow.plan import Plan


def preparations(plan: Plan) -> Iterator[Preparation]:
    """Each comes after those that it reads. A plan with mistakes gives those that it can."""
    if plan.generated:
        every = plan.written.with_levels(plan.generated)
        given = {"columns": {level: every.column(level) for level in (BASIC, *plan.generated)}}
        yield Preparation("list_groupings", "groupings", plan.layout.table("groupings"), given)
    if plan.trains:
        yield from _of_images(plan)
        yield from _of_networks(plan)
        yield from _of_word_vectors(plan)
        yield from _of_spose(plan)
        yield from plan.files.prepared.values()
    yield from _of_people(plan)


def _of_images(plan: Plan) -> Iterator[Preparation]:
    given: dict[str, Any]
    if all(part in plan.images for part in PARTS):
        sets = {part: plan.images[part].selection for part in PARTS}
        stores = list(dict.fromkeys(one.store for one in sets.values()))
        given = {"sets": sets, "taxonomy": plan.written}
        yield Preparation("count_images", "images", plan.layout.table("images"), given, (), stores)
    for (name, images), asset in plan.sent_features.items():
        if one := plan.images.get(images):
            key, output = (
                f"custom_references.{name}",
                plan.layout.features(Run(name, NO_SEED), images),
            )
            given = {
                "path": asset.path,
                "images": one.selection,
                "set_name": images,
                "leaks": one.leaks,
            }
            yield Preparation("import_features", key, output, given, [asset], one.files)


def _of_networks(plan: Plan) -> Iterator[Preparation]:
    study, taxonomy = plan.study, Taxonomy(plan.taxonomy.basic, {}, plan.taxonomy.ids)
    given: dict[str, Any]
    for name, settings in study.pretrained.items():
        key, given = f"custom_references.{name}", {"settings": settings, "taxonomy": taxonomy}
        yield Preparation("check_layer", key, plan.layout.trial(name), given, needs_torch=True)
    if not study.encoder.sizes or (study.layers and study.layers.names):
        given = {
            "encoder": study.encoder,
            "sizes": [study.images.size, *filter(None, [study.search and study.search.size])],
            "batch_size": study.training.batch_size,
            "layers": study.layers,
            "taxonomy": taxonomy,
        }
        yield Preparation("check_encoder", "encoder", plan.layout.trial(), given, needs_torch=True)


def _of_word_vectors(plan: Plan) -> Iterator[Preparation]:
    toy, table = plan.files.toy_vectors, plan.word_table
    given: dict[str, Any]
    if any(asset.path == toy for job in plan.files.prepared.values() for asset in job.assets):
        yield Preparation("toy_word_vectors", "word_vectors", toy, {"taxonomy": plan.written})
    if table and plan.concepts and WORD_VECTORS in plan.concept_runs:
        output = plan.layout.features(WORD_VECTORS, THINGS)
        given = {"asset": table, "concepts": plan.concepts.path}
        yield Preparation("concept_vectors", "word_vectors", output, given, [table, plan.concepts])


def _of_spose(plan: Plan) -> Iterator[Preparation]:
    of_categories = plan.layout.features(SPOSE, "categories")
    if plan.uses_spose and plan.study.spose == TOY:
        yield Preparation("toy_spose_features", "spose", of_categories, {"taxonomy": plan.written})
    elif assets := plan.spose:
        files = {"embedding": assets[0].path, "concepts": assets[1].path}
        given = {**files, "taxonomy": plan.written.by_name()}
        yield Preparation("spose_features", "spose", of_categories, given, assets)
        if SPOSE in plan.concept_runs:
            output, given = plan.layout.features(SPOSE, THINGS), {**files, "taxonomy": None}
            yield Preparation("spose_features", "spose", output, given, assets)


def _of_people(plan: Plan) -> Iterator[Preparation]:
    layout, search, searched = plan.layout, plan.study.search, plan.study.searched
    given: dict[str, Any]

    # Other sets over the same items may hold the same triplets, or even the same answers.
    split = list(plan.judgments) if searched in plan.judgments else list(filter(None, [searched]))

    def whole(name: str) -> Path:
        return layout.judgments(f"{name}.whole" if name in split else name)

    for name, assets in plan.judgment_assets.items():
        judgments, *concepts = (asset.path for asset in assets)
        given = {
            "settings": plan.judgment_files[name],
            "path": judgments,
            "concepts": concepts[0] if concepts else None,
            "taxonomy": plan.written if name in plan.judgments else None,
        }
        output = whole(name)
        yield Preparation("import_judgments", f"judgments.{name}", output, given, assets)
    for name, settings in plan.simulated.items():
        embedding, output = layout.features(SPOSE, "categories"), whole(name)
        given = {"settings": settings, "embedding": embedding, "taxonomy": plan.taxonomy}
        given["group_level"] = plan.group_level
        yield Preparation("simulate_judgments", f"judgments.{name}", output, given, (), [embedding])
    for name in split:
        for part, deciding in [(name, False), *[(f"{name}.search", True)] * (name == searched)]:
            given = {"whole": whole(name), "share": search and search.share, "deciding": deciding}
            output = layout.judgments(part)
            yield Preparation("split_judgments", "search", output, given, (), [whole(name)])
    for name, assets in plan.rsa_assets.items():
        images, target = plan.rsa_targets[name]
        listing = plan.image_listing(images) if images else None
        output = layout.dissimilarities(name)
        store = listing if images else plan.taxonomy
        given = {"target": target, "paths": [asset.path for asset in assets], "store": store}
        after = [listing] if listing else []
        yield Preparation("import_dissimilarities", f"rsa.{name}", output, given, assets, after)
