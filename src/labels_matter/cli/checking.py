"""Reading all of a study's local inputs as a run would, to find its problems and keep nothing."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from labels_matter.analysis.photographs import choose_photographs, count_scored
from labels_matter.behaviour.design import deal
from labels_matter.behaviour.judgments import Judgments, load_judgments
from labels_matter.behaviour.matrices import prepare_dissimilarities, read_dissimilarities
from labels_matter.behaviour.prepare import import_judgments
from labels_matter.common.errors import InputError
from labels_matter.embeddings.spose import spose_vectors
from labels_matter.embeddings.word_vectors import label_vectors
from labels_matter.images.build_store import build_store
from labels_matter.images.exemplars import find_exemplars
from labels_matter.images.sources.read import list_entries
from labels_matter.images.sources.source import Source
from labels_matter.images.store import open_store
from labels_matter.images.things_names import FROM_IMAGENET, has_letter
from labels_matter.io.assets import Asset, Finder
from labels_matter.io.features import read_features
from labels_matter.study.addresses import TOY
from labels_matter.study.base import Location, Settings
from labels_matter.study.mistakes import salvage
from labels_matter.study.study import Study
from labels_matter.study.taxonomy import BASIC
from labels_matter.workflow.image_sets import THINGS
from labels_matter.workflow.plan import SPOSE, WORD_VECTORS, Plan
from labels_matter.workflow.problems import Problems

PARTS = ("train", "validation", "test")
_LEAST_TEST_IMAGES = 3
_SIDE = 8  # Pictures are decoded only to see that they can be.


@dataclass
class Findings:
    """`plan` is None where the taxonomy cannot be read. `images` counts by set and category."""

    problems: list[str]
    plan: Plan | None = None
    images: dict[str, dict[str, int]] = field(default_factory=dict)
    judgments: dict[str, Judgments] = field(default_factory=dict)
    # How many of the benchmark's triplets each representation scores, if the pictures are here.
    scored: dict[str, int] = field(default_factory=dict)


class _OwnProblems(Problems):
    """Passes over those of a stand-in for a setting that was wrong."""

    def __init__(self, left_out: set[str]) -> None:
        super().__init__()
        self._left_out = left_out

    def add(self, key: str, message: str) -> None:
        if not {key, key.partition(".")[0]} & self._left_out:
            super().add(key, message)


def check_study(settings: Mapping[str, Any]) -> Findings:
    """Check what `read_settings` gives, and go on past each problem. It never uses the network."""
    study, mistakes, left_out = salvage(settings)
    findings, problems = Findings([*mistakes]), _OwnProblems(left_out)
    if study is None:
        return findings
    with suppress(InputError):  # which is in `problems` too
        findings.plan = Plan(study, problems)
    with TemporaryDirectory() as folder:
        scratch = Path(folder)
        if plan := findings.plan:
            stores = _decode_pictures(plan, scratch, problems, findings)
            _read_matrices(plan, stores, scratch, problems)
            _read_judgments(plan, scratch, problems, findings)
            _count_benchmark(plan, stores, problems, findings)
            _deal_triplets(plan, problems)
            _read_meanings(plan, scratch, problems)
            _check_terms(plan, problems)
        else:
            _find_files(study, problems)
        _check_layers(study, scratch, problems)
    try:
        problems.raise_any()
    except InputError as error:
        findings.problems.append(str(error))
    # A plan of stand-ins would give wrong counts.
    return Findings(findings.problems) if mistakes else findings


def _here(*assets: Asset) -> bool:
    return all(asset.path.exists() for asset in assets)


def _decode_pictures(
    plan: Plan, scratch: Path, problems: Problems, findings: Findings
) -> dict[str, Path]:
    """Return the store of each set whose pictures are all here and sound."""
    sharing: dict[Source, list[str]] = {}
    for name, one in plan.pictures.items():
        sharing.setdefault(one.source, []).append(name)
    stores: dict[str, Path] = {}
    for source, names in sharing.items():
        if not _here(*source.assets):
            continue
        key = _source_key(names[0])
        with problems.under(key):
            sizes = Counter(entry.category for entry in list_entries(source))
            for part in (name for name in names if name in PARTS):
                findings.images[part] = _split(plan, part, sizes, key, problems)
            store = plan.pictures[names[0]].selection.store
            if not store.exists():
                store = scratch / store.name
                build_store(source, _SIDE, store, os.cpu_count() or 1)
            stores |= dict.fromkeys(names, store)
            if "test" in names and "exemplar" in plan.taxonomy.ids:
                test = replace(plan.pictures["test"].selection, store=store).open()
                find_exemplars(plan.taxonomy, test.image.tolist(), test.basic.tolist())
    return stores


def _source_key(name: str) -> str:
    if name in PARTS:
        return f"images.{name}"
    return "things_benchmark.images" if name == THINGS else f"rsa.{name}.images"


def _split(
    plan: Plan, part: str, sizes: Mapping[str, int], key: str, problems: Problems
) -> dict[str, int]:
    selection, counts = plan.pictures[part].selection, {}
    for category, basic in (selection.basic_of or {}).items():
        with problems.under(key):
            counts[basic] = len(range(sizes[category])[selection.cut(basic, sizes[category])])
    if part == "test" and len(counts) == len(sizes) and sum(counts.values()) < _LEAST_TEST_IMAGES:
        problems.add(key, f"Comparing models needs at least {_LEAST_TEST_IMAGES} test images.")
    return counts


def _read_matrices(
    plan: Plan, stores: Mapping[str, Path], scratch: Path, problems: Problems
) -> None:
    for name, (images, target) in plan.rsa_targets.items():
        with problems.under(f"rsa.{name}"):
            assets = plan.rsa_assets(name)
            paths = [asset.path for asset in assets]
            if _here(*assets) and images in stores:
                prepare_dissimilarities(target, paths, stores[images], scratch / "matrices.h5")
            elif _here(*assets):
                read_dissimilarities(paths, target.variable)


def _read_judgments(plan: Plan, scratch: Path, problems: Problems, findings: Findings) -> None:
    sources, output = plan.sources, scratch / "judgments.h5"
    for name, settings in plan.judgment_files.items():
        with problems.under(f"judgments.{name}"):
            if _here(*sources.judgment_assets(settings)):
                taxonomy = plan.taxonomy if name in plan.judgments else None
                path = sources.judgments(settings).path
                import_judgments(settings, path, taxonomy, sources.concepts(settings), output)
                findings.judgments[name] = load_judgments(output)


def _count_benchmark(
    plan: Plan, stores: Mapping[str, Path], problems: Problems, findings: Findings
) -> None:
    benchmark = plan.study.things_benchmark
    if not (benchmark and (judgments := findings.judgments.get(benchmark.judgments.name))):
        return
    with problems.under("things_benchmark"):
        if THINGS in stores:
            store = open_store(stores[THINGS])
            barred = plan.study.images.trains_on_imagenet
            fresh = np.array([not (barred and has_letter(i, FROM_IMAGENET)) for i in store.image])
            pictures = store.image, store.category, fresh
        elif not plan.trains:
            file = read_features(plan.layout.features(plan.picture_runs[0], THINGS), vectors=False)
            pictures = file.image, file.basic, file.fresh
        else:
            return
        chosen = choose_photographs(*pictures, judgments.items)
        findings.scored = count_scored(benchmark.judgments.name, judgments, chosen)


def _deal_triplets(plan: Plan, problems: Problems) -> None:
    designs = {f"judgments.{name}": one.design for name, one in plan.simulated.items()}
    if plan.study.experiment:
        designs["experiment"] = plan.study.experiment.design
        with problems.under("experiment"):
            plan.taxonomy.column("exemplar")
    level = plan.group_level if plan.group_level in plan.taxonomy.levels else None
    for key, design in designs.items():
        with problems.under(key):
            deal(design, plan.taxonomy, level)


def _read_meanings(plan: Plan, scratch: Path, problems: Problems) -> None:
    if not plan.trains:
        return
    wanted, output = dict(plan.vectors), scratch / "vectors.h5"
    if WORD_VECTORS in plan.runs:
        with problems.under("word_vectors"):
            basic = plan.sources.vectors(BASIC)
            wanted[basic.path.stem] = basic
    for vectors in wanted.values():
        if vectors.asset in plan.assets and _here(vectors.asset):  # the toy's are no asset
            with problems.under("word_vectors"):
                label_vectors(vectors.asset, vectors.labels, output)
    uses_spose = (SPOSE in plan.runs or plan.simulated) and plan.study.spose != TOY
    if uses_spose and "things_id" in plan.taxonomy.ids:
        with problems.under("spose"):
            embedding, concepts = plan.sources.spose()
            if _here(embedding, concepts):
                spose_vectors(embedding.path, concepts.path, plan.taxonomy, output)


def _check_terms(plan: Plan, problems: Problems) -> None:
    for name, one in plan.pictures.items():
        for asset in one.source.assets:
            if asset.terms and not _here(asset) and not os.environ.get(asset.unlocked_by or ""):
                problems.add(_source_key(name), f"It is not on this machine. {asset.terms}")


def _check_layers(study: Study, scratch: Path, problems: Problems) -> None:
    for name, settings in study.pretrained.items():
        # Only one's own, since importing torch takes seconds.
        if name in study.custom_references and study.features_from is None:
            from labels_matter.models.pretrained import check_layer

            with problems.under(f"custom_references.{name}"):
                check_layer(settings=settings, output=scratch / "layers.txt")


def _find_files(study: Study, problems: Problems) -> None:
    """With no plan to say which files are needed, look for all that the study names."""
    finder = Finder(study.data_dir, study.cache_dir)
    for key, value in study:
        for location in _locations(value):
            if key != "taxonomy" and location != TOY:
                with problems.under(key):
                    finder.local(location)


def _locations(value: Any) -> Iterator[Location]:
    if isinstance(value, Location):
        yield value
    elif isinstance(value, Settings | dict | tuple):
        for inner in value if isinstance(value, tuple) else dict(value).values():
            yield from _locations(inner)
