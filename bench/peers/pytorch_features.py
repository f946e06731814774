"""timm's features for pictures of 224 x 224: their time, and how far ours are from them."""

import argparse
import json
import time
from pathlib import Path

import numpy
import timm
import torch
from PIL import Image
from torch.nn.utils.fusion import fuse_conv_bn_eval

MEAN, DEVIATION = torch.tensor([0.485, 0.456, 0.406]), torch.tensor([0.229, 0.224, 0.225])
COMPARED = 8


def load(name: str, kind: torch.dtype) -> torch.nn.Module:
    """With each batch normalisation folded in, and channels last, which is its fastest."""
    network: torch.nn.Module = timm.create_model(
        f"hf-hub:{name}", pretrained=True, num_classes=0, global_pool=""
    ).eval()
    for parent in list(network.modules()):
        children = list(parent.named_children())
        for (first, convolution), (second, norm) in zip(children, children[1:], strict=False):
            if isinstance(convolution, torch.nn.Conv2d) and isinstance(norm, torch.nn.BatchNorm2d):
                setattr(parent, first, fuse_conv_bn_eval(convolution, norm))
                setattr(parent, second, torch.nn.Identity())
    network.to(kind, memory_format=torch.channels_last)  # type: ignore[call-overload]
    return network


def features(network: torch.nn.Module, paths: list[Path], kind: torch.dtype) -> torch.Tensor:
    pixels = torch.from_numpy(
        numpy.stack([numpy.array(Image.open(path).convert("RGB")) for path in paths])
    )
    found: torch.Tensor = network(((pixels / 255 - MEAN) / DEVIATION).to(kind).permute(0, 3, 1, 2))
    return found.permute(0, 2, 3, 1).float()


def seconds_for(
    network: torch.nn.Module, paths: list[Path], batch: int, kind: torch.dtype
) -> float:
    start = time.perf_counter()
    for first in range(0, len(paths), batch):
        features(network, paths[first : first + batch], kind)
    return time.perf_counter() - start


@torch.inference_mode()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pictures", type=Path, nargs="+")
    parser.add_argument("--encoder", required=True)
    parser.add_argument("--precision", choices=["fp32", "bf16"], required=True)
    parser.add_argument("--threads", type=int, required=True)
    parser.add_argument("--ours", type=Path, required=True, help="a folder of `regard features`")
    flags = parser.parse_args()
    torch.set_num_threads(flags.threads)

    kind = torch.bfloat16 if flags.precision == "bf16" else torch.float32
    network, some = load(flags.encoder, kind), flags.pictures[:COMPARED]
    trials = {
        batch: min(seconds_for(network, flags.pictures[:16], batch, kind) for _ in range(2))
        for batch in (2, 4, 8, 16)
    }
    seconds = seconds_for(network, flags.pictures, min(trials, key=trials.__getitem__), kind)

    exact = features(load(flags.encoder, torch.float32), some, torch.float32)
    ours = numpy.stack([numpy.load(flags.ours / f"{path.name}.npy") for path in some])
    error = (torch.from_numpy(ours) - exact).abs().max() / exact.max()
    print(json.dumps({"seconds": seconds, "error": error.item()}))


if __name__ == "__main__":
    main()
