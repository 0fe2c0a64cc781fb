"""The device that a job runs on, and the precision that its study trains in."""

import ctypes
import platform
from pathlib import Path

import torch
from filelock import FileLock

from labels_matter.common.errors import InputError
from labels_matter.common.version import VERSION
from labels_matter.io.files import write_text


def start(threads: int, gpu: bool = False) -> torch.device:
    """Set this process up for tensor work, and return CUDA where there is one, else the CPU.

    With `gpu` the job was given one, and a silent day on the CPU would be worse than failing.
    """
    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)
    _keep_freed_memory()
    if torch.cuda.is_available():
        torch.backends.cudnn.deterministic = True
        # Otherwise "float32" convolutions would keep only ten bits of each number.
        torch.backends.cudnn.allow_tf32 = False
        return torch.device("cuda")
    if gpu:
        raise InputError(
            f"This job was given a GPU, but PyTorch {torch.__version__} finds none that it can "
            "use. Check that it is a CUDA build and that `nvidia-smi` works on the node. To work "
            "on CPUs, ask for no GPU: set `gpu: 0` in the profile, or drop `--resources gpu=N`."
        )
    return torch.device("cpu")


def describe(device: torch.device) -> dict[str, str]:
    cpu = f"CPU ({platform.machine()}, {torch.backends.cpu.get_cpu_capability()})"
    name = torch.cuda.get_device_name(device) if device.type == "cuda" else cpu
    return {"device": name, "torch": str(torch.__version__), "release": VERSION}


def has_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported()


def study_precision(setting: str, device: torch.device, record: Path) -> str:
    """Resolve `auto` once for a study, in `record`, so that unlike nodes do not mix precisions."""
    if setting != "auto":
        return setting
    record.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(record.with_name(f".{record.name}.lock")):
        if not record.exists():
            write_text(record, "bfloat16\n" if has_bfloat16(device) else "float32\n")
        return record.read_text().strip()


def _keep_freed_memory() -> None:
    """Stop glibc handing each step's large blocks back, only to fault them in again."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_max = -1, -4
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(mmap_max, 0)
        mallopt(trim_threshold, 2**31 - 1)
