"""The image encoder against timm's, with random weights so that nothing is downloaded."""

import numpy
import pytest
import timm
import torch
from PIL import Image
from safetensors.torch import save_file
from test_oracle import BIN, run


@pytest.mark.skipif(not (BIN / "libregard_images.so").exists(), reason="built without libvips")
@pytest.mark.parametrize("name", ["resnet18", "resnet34", "resnet50"])
def test_features_are_timms(tmp_path, name):
    torch.manual_seed(1)
    network = timm.create_model(name, zero_init_last=False).eval()
    for norm in network.modules():
        if isinstance(norm, torch.nn.BatchNorm2d):
            for values in (norm.weight.data, norm.running_var):
                values.uniform_(0.5, 1.2)
            for values in (norm.bias.data, norm.running_mean):
                values.uniform_(-0.2, 0.2)
    save_file(network.state_dict(), tmp_path / "encoder.safetensors")
    pixels = numpy.random.default_rng(1).integers(0, 256, (224, 224, 3), dtype=numpy.uint8)
    Image.fromarray(pixels).save(tmp_path / "noise.png")

    files = ["--image-encoder", tmp_path / "encoder.safetensors", "--output", tmp_path]
    run("regard", "features", *files, "--precision", "fp32", tmp_path / "noise.png")
    mean, deviation = (torch.tensor(network.pretrained_cfg[key]) for key in ("mean", "std"))
    given = (torch.from_numpy(pixels) / 255 - mean) / deviation
    with torch.no_grad():
        expected = network.forward_features(given.permute(2, 0, 1)[None])[0].permute(1, 2, 0)
    actual = torch.from_numpy(numpy.load(tmp_path / "noise.png.npy"))
    assert (actual - expected).abs().max() < 1e-4 * expected.max()
