"""Faster matrix products on AMD processors."""

from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import torch


def _is_amd() -> bool:
    with suppress(OSError):
        return "AuthenticAMD" in Path("/proc/cpuinfo").read_text()
    return False


def tune_for_cpu(network: Any) -> None:
    """On AMD, run linear layers with oneDNN. torch's default, MKL, takes about twice as long for a decoding step."""
    if not (_is_amd() and torch.backends.mkldnn.is_available()):
        return
    for layer in network.modules():
        if type(layer) is torch.nn.Linear and layer.weight.dtype == torch.float32:
            layer.forward = partial(_linear, layer)


def _linear(layer: Any, rows: Any) -> Any:
    return torch.ops.mkldnn._linear_pointwise(rows, layer.weight, layer.bias, "none", [], "")
