"""How do labels shape what a network learns?"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from labels_matter.measures.clustering import clustering_quality
    from labels_matter.measures.odd_one_out import odd_one_out_accuracy
    from labels_matter.models.loading import load_model
    from labels_matter.report.loading import load_results

__all__ = ["clustering_quality", "load_model", "load_results", "odd_one_out_accuracy"]

_MODULES = {
    "clustering_quality": "measures.clustering",
    "load_model": "models.loading",
    "load_results": "report.loading",
    "odd_one_out_accuracy": "measures.odd_one_out",
}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that parsing the workflow and `--help` do not wait for numpy.
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
