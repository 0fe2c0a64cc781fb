"""How a study was made, and where that departs from the set-up of Ahn, Zelinsky and Lupyan."""

import hashlib
import platform
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import yaml
from pydantic import BaseModel

from labels_matter.common.runs import Run
from labels_matter.common.version import VERSION
from labels_matter.images.sources.source import ImageSource
from labels_matter.io.assets import Asset
from labels_matter.io.features import read_provenance
from labels_matter.io.fingerprints import SAMPLED_FROM_BYTES
from labels_matter.models.objectives.meanings import OfMeanings
from labels_matter.study.addresses import TOY
from labels_matter.study.base import Location
from labels_matter.study.conditions import PAPER_CONDITIONS
from labels_matter.study.digests import nested
from labels_matter.study.judgments import JudgmentsFile
from labels_matter.study.network import Training
from labels_matter.study.simulation import Simulation
from labels_matter.study.study import Study
from labels_matter.study.taxonomy import Taxonomy

_LIBRARIES = ("snakemake", "numpy", "scipy", "pandas", "scikit-learn", "pillow", "h5py")


def provenance(study: Study, assets: Sequence[Asset], tests: Mapping[Run, Path]) -> dict[str, Any]:
    versions = {"labels-matter": VERSION, "Python": platform.python_version()}
    for name in _LIBRARIES:
        with suppress(PackageNotFoundError):  # a conda environment has no Snakemake
            versions[name] = version(name)
    unused = ("images", "encoder", "training", "word_vectors") if study.features_from else ()
    settings = {key: value for key, value in shareable(study).items() if key not in unused}
    return {
        "settings": yaml.safe_dump(settings, sort_keys=False, allow_unicode=True),
        "versions": versions,
        "data": _checksums(assets),
        "training": _training(tests),
    }


def shareable(value: Any) -> Any:
    """Settings as plain values. A report gets passed on, so files keep only their names."""
    if isinstance(value, Location):
        return value.file_name
    if isinstance(value, str) and Location(value).is_address:  # its path may hold a code, too
        return urlsplit(value).hostname
    if isinstance(value, Path):
        return value.name
    if isinstance(value, BaseModel | Mapping):
        return {key: shareable(item) for key, item in dict(value).items()}
    if isinstance(value, list | tuple):
        return [shareable(item) for item in value]
    return value


def _checksums(assets: Sequence[Asset]) -> dict[str, str]:
    found = defaultdict(list)
    for asset in assets:
        found[asset.path.name].append(checksum(asset))
    return {name: ", ".join(dict.fromkeys(sums)) for name, sums in found.items()}


def checksum(asset: Asset) -> str:
    """One that `sha256sum` confirms, unless the asset is a folder or takes minutes to read."""
    if asset.url and asset.checksum:
        return asset.checksum
    if asset.path.is_file() and asset.path.stat().st_size < SAMPLED_FROM_BYTES:
        with asset.path.open("rb") as file:
            return f"sha256:{hashlib.file_digest(file, 'sha256').hexdigest()}"
    return f"fingerprint:{asset.fingerprint}"


def _training(tests: Mapping[Run, Path]) -> dict[str, str]:
    """What the feature files say of their making, which under `features_from` is all there is."""
    seen = defaultdict(set)
    for path in tests.values():
        made = read_provenance(path)
        if "training" in made:
            facts = {key: made[key] for key in ("device", "torch", "training_images", "code")}
            facts["release"] = made.get("release", "not recorded")
            for key, value in (made["encoder"] | made["training"] | facts).items():
                seen[key.replace("_", " ")].add(str(value))
    return {key: "; ".join(sorted(values)) for key, values in seen.items()}


def differences(study: Study, taxonomy: Taxonomy, papers: Taxonomy) -> list[tuple[str, str, str]]:
    """Rows of the aspect, the paper's way and this study's, where the two are not the same."""
    images, training = study.images, study.training
    shared = len(set(taxonomy.basic) & set(papers.basic))
    left_out = [name for name in PAPER_CONDITIONS if name not in study.conditions]
    of_training = [
        ("Training pictures", "ILSVRC2012", source_name(images.train)),
        ("Test pictures", "THINGS", source_name(images.test)),
        *study.encoder.departures(images.size),
        ("Learning rate", "not stated", str(training.learning_rate)),
        ("Schedule", "none", "none" if training.has_one_rate else _schedule(training)),
        ("Weight decay", "none", str(training.weight_decay or "none")),
        ("Batch size", "64", str(training.batch_size)),
        ("Augmentation", "none mentioned", ", ".join(training.augment) or "none mentioned"),
    ]
    if tables := _word_vectors(study):
        taught = nested([study.definitions.get(name) for name in study.conditions])
        scaled = all(one.scaled for one in taught if isinstance(one, OfMeanings))
        of_training.append(
            (
                "Word vectors",
                "fastText, 300 dimensions",
                ", ".join(tables) + "; at one length" * scaled,
            )
        )
    if study.features_from:  # The study's own settings did not make these features.
        of_training = [("Pictures and training", "the paper's", "the sender's: see Provenance")]
    rows = [
        ("Categories", _shape(papers), _shape(taxonomy)),
        ("Categories in common", str(len(papers.basic)), str(shared)),
        *of_training,
        ("Conditions left out", "none", ", ".join(left_out) or "none"),
        ("Trainings of each condition", "1", str(len(study.seeds))),
        ("Judgments", "9,697 by 51 people", _judgments(study)),
        ("Similarity in a triplet", "cosine", study.similarity),
    ]
    if "vgg16_early" in study.references:
        grid = study.pretrained["vgg16_early"].grid
        rows.append(
            ("VGG16", "the first pooling layer", f"that layer, averaged to {grid} × {grid}")
        )
    usual = dict(Simulation())
    if changed := [key for key, value in study.simulation or () if value != usual[key]]:
        rows.append(("Lupyan's simulation", "Lupyan (2005)", f"other {', '.join(changed)}"))
    return [row for row in rows if row[1] != row[2]]


def _schedule(training: Training) -> str:
    return f"{training.schedule}, after {training.warmup_epochs:g} epochs of warming up"


def _shape(taxonomy: Taxonomy) -> str:
    return ", ".join(f"{len(taxonomy.names(level))} {level}" for level in taxonomy.levels)


def source_name(source: ImageSource | None) -> str:
    if source is None:
        return "held out from the training source"
    name = f"{source.title} ({source.file_name})" if source.file_name else source.title
    return f"{name}, at most {source.max_per_class:,} a class" if source.max_per_class else name


def _judgments(study: Study) -> str:
    described = (
        f"{one.name} ({one.source})"
        if isinstance(one, JudgmentsFile)
        else f"{one.design.participants} observers simulated from "
        + ("a made-up embedding" if study.spose == TOY else "SPoSE")
        for one in study.judgments
    )
    return "; ".join(described) or "none"


def _word_vectors(study: Study) -> list[str]:
    taught = nested([study.definitions.get(name) for name in study.conditions])
    of_words = (one for one in taught if isinstance(one, OfMeanings) and not one.table)
    tables = [one.word_vectors or study.word_vectors for one in of_words]
    tables += [study.word_vectors] if "word_vectors" in study.references else []
    return sorted({"trained on made-up text" if t == TOY else t.file_name for t in tables})
