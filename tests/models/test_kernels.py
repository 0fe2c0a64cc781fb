"""No test has a card, so PyTorch is told what it has found and what it was built for."""

import pytest
import torch

from labels_matter.cli import main
from labels_matter.common.errors import InputError
from labels_matter.models.kernels import check_gpu, require_kernels

CUDA_13 = "sm_75 sm_80 sm_86 sm_90 sm_100 sm_120"
CUDA_12 = "sm_50 sm_60 sm_70 sm_75 sm_80 sm_86 sm_90"


@pytest.fixture
def pretend(monkeypatch):
    def pretend(card, built):
        monkeypatch.setattr(torch.version, "cuda", "13.0")
        monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
        monkeypatch.setattr(torch.cuda, "get_arch_list", built.split)
        monkeypatch.setattr(torch.cuda, "get_device_capability", lambda: card)
        monkeypatch.setattr(torch.cuda, "get_device_name", lambda *_: "card")

    return pretend


@pytest.mark.parametrize(
    ("card", "built", "remedy"),
    [
        ((7, 0), CUDA_13, r"torch==[\d.]+\+cu126 torchvision==[\d.]+\+cu126 .*/whl/cu126"),
        ((6, 0), CUDA_13, "the cu126 build"),
        ((12, 0), CUDA_12, "the cu130 build"),
        ((3, 7), CUDA_12, "No present build"),
    ],
)
def test_a_card_without_kernels_is_refused_with_the_build_to_install(pretend, card, built, remedy):
    pretend(card, built)
    with pytest.raises(InputError, match=remedy):
        require_kernels()


@pytest.mark.parametrize(
    ("card", "built"),
    [
        ((7, 0), CUDA_12),
        ((6, 1), CUDA_12),
        ((8, 9), CUDA_13),
        ((9, 0), "sm_90a"),
        ((12, 0), "sm_90 compute_90"),
    ],
)
def test_a_card_with_kernels_passes(pretend, card, built, tmp_path):
    pretend(card, built)
    require_kernels()
    check_gpu(output=tmp_path / "gpu.txt", gpu=True)
    assert (tmp_path / "gpu.txt").read_text() == "card\n"


def test_extract_refuses_a_card_without_kernels(pretend, tmp_path, capsys):
    pretend((7, 0), CUDA_13)
    (tmp_path / "one.png").touch()
    assert main(["extract", "weights.pt", str(tmp_path), "-o", str(tmp_path / "out.h5")]) == 1
    assert "the cu126 build" in capsys.readouterr().err
