"""The memory and time that a job asks a cluster for. Both follow the data, and grow on a retry."""

from collections.abc import Callable
from math import ceil
from typing import Any

from labels_matter.io.assets import Asset
from labels_matter.workflow.plan import Plan

_VECTOR_MB = 1568 * 4 / 1e6
_INDEXED_MB = 0.03  # a seen picture's thumbnail and landmarks, in the leakage check
_PYTHON_MB, _TORCH_MB = 1500, 3000
_FASTTEXT_MODEL_MB = 7500  # a published .bin file
_MAPS_HELD = 16  # of the first block's size, in a step of training; an autoencoder holds 13
_LEAST_MINUTES = 10
# Cautious rates. A training that outlasts its time goes on from its last epoch when retried.
_DECODED_A_CORE_MINUTE = 400
_GPU_PIXELS_A_MINUTE = 60 * 500 * 224**2
_PIXELS_A_CORE_MINUTE = 60 * 8 * 224**2
# Few partitions allow more than a day, and SLURM would keep such a job waiting for ever.
_LONGEST_FIRST_TRY, _LONGEST = 12 * 60, 24 * 60

Needs = dict[str, Callable[..., int]]


def needs(mem_mb: float = 0, minutes: float = 0, core_minutes: float = 0) -> Needs:
    """A rule's resources: a small job's, and this much more. Its threads share `core_minutes`."""

    def memory(wildcards: Any, attempt: int) -> int:
        return attempt * ceil(_PYTHON_MB + mem_mb)

    def runtime(wildcards: Any, attempt: int, threads: int) -> int:
        first = min(ceil(_LEAST_MINUTES + minutes + core_minutes / threads), _LONGEST_FIRST_TRY)
        return min(attempt * first, _LONGEST)

    return {"mem_mb": memory, "runtime": runtime}


class Sizes:
    """Each kind of job's needs, for one study. `gpu` says whether its trainings get one."""

    def __init__(self, plan: Plan, gpu: bool) -> None:
        study = plan.study
        counts = {name: one.source.expected_images for name, one in plan.images.items()}
        if plan.trains:
            train, most = counts["train"], max(counts.values())
        else:
            sizes = (path.stat().st_size for path in plan.feature_files())
            train = most = ceil(max(sizes) / 1e6 / _VECTOR_MB)
        store_mb = most * 3 * study.images.side**2 / 1e6
        pixels = study.images.size**2
        memory, time = study.encoder.cost()
        map_mb = study.training.batch_size * pixels * 32 * memory * 4 / 1e6
        work = pixels * time
        trained = study.training.max_epochs * train * work

        self.decoding = needs(2000, core_minutes=most / _DECODED_A_CORE_MINUTE)
        self.word_vectors = needs(max(map(_model_mb, plan.assets), default=0), 10)
        self.leakage = needs(store_mb + train * _INDEXED_MB, most / 3000)
        self.training = (
            needs(_TORCH_MB + store_mb, trained / _GPU_PIXELS_A_MINUTE)
            if gpu
            else needs(
                _TORCH_MB + store_mb + _MAPS_HELD * map_mb,
                core_minutes=trained / _PIXELS_A_CORE_MINUTE,
            )
        )
        # A forward pass is a third of a step of training.
        self.extraction = needs(
            _TORCH_MB + store_mb, core_minutes=most * work / 3 / _PIXELS_A_CORE_MINUTE
        )
        self.pretrained = needs(2 * _TORCH_MB, core_minutes=most / 100)
        # Features can be twice as wide as the encoder's, and are held in a few copies.
        self.one_run = needs(8 * most * _VECTOR_MB, train**2 / 5e8)
        points = len(study.snapshots) or 1, 12 if study.layers else 1
        self.sweep = needs(
            _TORCH_MB + store_mb + (8 + 2 * points[1]) * most * _VECTOR_MB,
            max(points) * (train**2 / 5e8 + 5 * ("learned" in study.readouts)),
            2 * points[0] * most * work / 3 / _PIXELS_A_CORE_MINUTE,
        )
        self._runs, self._all_runs_mb = len(plan.runs), 8 * most * _VECTOR_MB + 40 * len(plan.runs)

    def all_runs(self, minutes_a_run: float) -> Needs:
        return needs(self._all_runs_mb, self._runs * minutes_a_run)

    def preparation(self, rule: str) -> Needs:
        if rule in ("label_vectors", "concept_vectors"):
            return self.word_vectors
        return needs(mem_mb=2000 * rule.startswith(("import_", "split_", "picture_")))


def _model_mb(asset: Asset) -> float:
    """A fastText model is loaded whole, whereas a table of vectors is read a line at a time."""
    if not asset.path.name.lower().endswith((".bin", ".bin.gz", ".bin.zip")):
        return 0
    is_plain = asset.path.suffix.lower() == ".bin" and asset.path.exists()
    return 1.2 * (asset.path.stat().st_size / 1e6 if is_plain else _FASTTEXT_MODEL_MB)
