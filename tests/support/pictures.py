"""Pictures whose captions are known, and an encoder that needs no download."""

import json
import random
from pathlib import Path

import numpy
import pytest
from PIL import Image, ImageDraw
from program import PROGRAM

needs_pictures = pytest.mark.skipif(
    not PROGRAM.with_name("libregard_images.so").exists(), reason="built without libvips"
)

COLOURS = {"red": "#e02020", "green": "#20b030", "blue": "#2040f0", "yellow": "#f0e020"}


def draw_pictures(folder, count, seed):
    """A coloured disc and a grey bar, each somewhere. Returns each picture's name and caption."""
    draw = random.Random(seed)
    Path(folder).mkdir(exist_ok=True)
    rows = []
    for number in range(count):
        colour, shade = list(COLOURS)[number % 4], ["black", "white"][number // 4 % 2]
        picture = Image.new("RGB", (160, 120), shade)
        x, y = draw.randint(0, 90), draw.randint(0, 50)
        ImageDraw.Draw(picture).ellipse([x, y, x + 70, y + 70], fill=COLOURS[colour])
        rows.append((f"{seed}-{number}.png", f"A {colour} disc on {shade}."))
        picture.save(Path(folder) / rows[-1][0])
    return rows


def write_safetensors(path, arrays, header=()):
    header, offset = dict(header), 0
    for name, array in arrays.items():
        place = [offset, offset := offset + array.nbytes]
        kind = array.dtype.kind.upper()
        header[name] = {
            "dtype": "BOOL" if kind == "B" else f"{kind}{8 * array.itemsize}",
            "shape": array.shape,
            "data_offsets": place,
        }
    text = json.dumps(header).encode()
    values = b"".join(array.tobytes() for array in arrays.values())
    Path(path).write_bytes(len(text).to_bytes(8, "little") + text + values)
    return Path(path)


def write_encoder(path, extra=(), header=()):
    """A ResNet-18 with random weights, whose features still tell colours apart."""
    draw, arrays = numpy.random.default_rng(1), dict(extra)

    def add(convolution, norm, inputs, outputs, kernel):
        weights = draw.standard_normal((outputs, inputs, kernel, kernel), dtype="float32")
        arrays[f"{convolution}.weight"] = weights / numpy.float32(inputs**0.5 * kernel)
        for name, value in {"weight": 1, "bias": 0, "running_mean": 0, "running_var": 1}.items():
            arrays[f"{norm}.{name}"] = numpy.full(outputs, value, "float16")

    add("conv1", "bn1", 3, 64, 7)
    inputs = 64
    for stage, width in enumerate([64, 128, 256, 512], start=1):
        for block in (f"layer{stage}.0", f"layer{stage}.1"):
            add(f"{block}.conv1", f"{block}.bn1", inputs, width, 3)
            add(f"{block}.conv2", f"{block}.bn2", width, width, 3)
            if inputs != width:
                add(f"{block}.downsample.0", f"{block}.downsample.1", inputs, width, 1)
            inputs = width
    return write_safetensors(path, arrays, header)
