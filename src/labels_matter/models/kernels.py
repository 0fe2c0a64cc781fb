"""Refusing a GPU for which the installed PyTorch has no kernels.

It is not in `hardware`, because an edit to that module retrains every model.
"""

import re
from importlib.metadata import version
from pathlib import Path

import torch

from labels_matter.common.errors import InputError
from labels_matter.io.files import write_text
from labels_matter.models import hardware

# PyTorch's CUDA 12.6 build serves compute capabilities 5.0 to 9.0, and its 13.0 build 7.5 and up.
_OLDEST_SERVED, _OLDEST_IN_CUDA_13 = 50, 75


def check_gpu(*, output: Path, gpu: bool = False) -> None:
    """Try the device that trainings will get, and name it in `output`."""
    write_text(output, hardware.describe(hardware.start(1, gpu))["device"] + "\n")


def require_kernels() -> None:
    """Raise if PyTorch sees a card that it cannot compute on."""
    if not (torch.version.cuda and torch.cuda.is_available()):
        return
    major, minor = torch.cuda.get_device_capability()
    card, built = 10 * major + minor, " ".join(torch.cuda.get_arch_list())
    # Machine code (sm) runs within its generation. PTX (compute) is compiled for any later card.
    if not any(
        int(code) <= card and (kind == "compute" or int(code) // 10 == major)
        for kind, code in re.findall(r"(sm|compute)_(\d+)", built)
    ):
        raise InputError(
            f"PyTorch {torch.__version__} has no kernels for this {torch.cuda.get_device_name()} "
            f"(compute capability {major}.{minor}). {_remedy(card)}\nTo work on CPUs instead, set "
            "`gpu: 0` in a cluster's profile, or else CUDA_VISIBLE_DEVICES to nothing."
        )


def _remedy(card: int) -> str:
    if card < _OLDEST_SERVED:
        return "No present build of PyTorch has."
    build = "cu126" if card < _OLDEST_IN_CUDA_13 else "cu130"
    pins = (f"{name}=={version(name).split('+')[0]}+{build}" for name in ("torch", "torchvision"))
    return (
        f"Install the {build} build, and run again:\n  pip install {' '.join(pins)} "
        f"--index-url https://download.pytorch.org/whl/{build}"
    )
