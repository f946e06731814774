"""Reading pictures, and the whole path from a folder to a report."""

import os
import shutil
import struct
import subprocess
import zlib
from pathlib import Path

import numpy
import pytest
from pictures import draw_pictures, needs_pictures, write_encoder
from PIL import Image, ImageOps
from program import PROGRAM, info, lines, refusal, run, write

pytestmark = needs_pictures

SMALL = {"hidden_size": 32, "embedding_size": 16, "attention_size": 16, "dropout": 0}


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return write_encoder(tmp_path_factory.mktemp("encoder") / "random.safetensors")


@pytest.fixture(scope="module")
def captioner(tmp_path_factory, encoder):
    folder = tmp_path_factory.mktemp("captioner")
    table = write(folder / "captions.tsv", draw_pictures(folder / "drawn", 48, 1))
    files = {"images": folder / "drawn", "image_encoder": encoder, "feature_cache": folder / "kept"}
    run(
        "train",
        train=table,
        model=folder / "m.regard",
        epochs=150,
        learning_rate=0.005,
        **files,
        **SMALL,
    )
    return folder / "m.regard"


def plain(caption):
    return caption.lower().removesuffix(".")


def as_pillow_reads(path):
    picture = ImageOps.exif_transpose(Image.open(path))
    if picture.mode.startswith("I"):
        picture = Image.fromarray((numpy.array(picture) >> 8).astype("uint8"))
    white = Image.new("RGBA", picture.size, "white")
    flat = Image.alpha_composite(white, picture.convert("RGBA")).convert("RGB")
    return numpy.array(flat.resize((224, 224), Image.BICUBIC), dtype=float)


def assert_read_as_by_pillow(paths):
    run("features", *paths, pixels=True, output="pixels")
    for path in paths:
        ours = numpy.load(f"pixels/{path.name}.npy").astype(float)
        # The two filters differ at edges, so the means of small squares are compared as well.
        difference = ours - as_pillow_reads(path)
        squares = difference.reshape(14, 16, 14, 16, 3).mean(axis=(1, 3))
        assert abs(difference).mean() < 4 and abs(squares).max() < 8, path.name


def test_every_form_of_picture_is_read_as_by_pillow():
    ramp = numpy.add.outer(numpy.arange(90), 1.4 * numpy.arange(110))
    colours = numpy.dstack([ramp, ramp[::-1], 0.5 * ramp[:, ::-1], 255 - ramp]).astype("uint8")
    rgba = Image.fromarray(colours)
    rgb = rgba.convert("RGB")
    forms = {
        "alpha.png": rgba,
        "alpha.webp": rgba,
        "grey-alpha.png": rgba.convert("LA"),
        "grey.jpg": rgb.convert("L"),
        "deep.png": Image.fromarray((256 * ramp).astype("uint16")),
        "palette.png": rgb.quantize(),
        "cmyk.jpg": rgb.convert("CMYK"),
        "large [1].JPG": rgb.resize((4000, 2000)),
        "dot.png": rgb.resize((1, 1)),
        "line.png": rgb.resize((3000, 1)),
    }
    for name, picture in forms.items():
        picture.save(name)
    for orientation in range(2, 9):
        exif = Image.Exif()
        exif[0x0112] = orientation
        rgb.save(f"turned-{orientation}.jpg", exif=exif)
    assert_read_as_by_pillow(sorted(Path().glob("*.*")))


def test_the_odd_images_are_read_as_by_pillow():
    folder = Path(os.environ.get("REGARD_DATA", "missing")) / "odd-images"
    if not folder.is_dir():
        pytest.skip("REGARD_DATA has no odd-images")
    paths = [path for path in folder.iterdir() if path.suffix in (".jpg", ".png")]
    assert len(paths) == 13
    assert_read_as_by_pillow(paths)


def test_a_captioner_describes_new_pictures_from_its_file_alone(captioner):
    rows = draw_pictures("new", 8, 2)
    expected = [f"new/{name}\t{plain(caption)}" for name, caption in rows]
    assert lines(run("caption", "new", model=captioner).stdout) == expected
    run("quantize", model=captioner, output="small.regard")
    assert Path("small.regard").stat().st_size < 0.3 * captioner.stat().st_size
    one = run("caption", "--model", "small.regard", "--", "new/2-3.png")
    assert lines(one.stdout) == [expected[3]]
    assert "write over" in refusal("caption", "new", model=captioner, output="new/2-0.png")
    assert "write over" in refusal("report", images="new", model=captioner, output="new/2-0.png")
    assert "regard caption" in refusal("translate", model=captioner, stdin="text\n")


def spoilt_pictures():
    """Each name, with what must be said of it."""
    Image.effect_noise((200, 200), 50).save("cut.jpg")
    Image.effect_noise((200, 200), 50).save("cut.png")
    for path in Path().glob("cut.*"):
        path.write_bytes(path.read_bytes()[:5000])
    Path("text.jpg").write_text("<svg/>")
    header = b"IHDR" + struct.pack(">II", 50_000, 50_000) + Path("cut.png").read_bytes()[24:29]
    start, rest = Path("cut.png").read_bytes()[:12], Path("cut.png").read_bytes()[33:]
    Path("huge.png").write_bytes(start + header + struct.pack(">I", zlib.crc32(header)) + rest)
    return {
        "gone.jpg": "no such file",
        "cut.jpg": "cut short",
        "cut.png": "cut short",
        "text.jpg": "not a JPEG",
        "huge.png": "50000 x 50000",
    }


def test_bad_pictures_are_named_and_counted_and_the_others_done(captioner, encoder):
    ((good, caption),) = draw_pictures(".", 1, 2)
    bad = spoilt_pictures()
    result = run("caption", *bad, good, model=captioner, status=2)
    assert lines(result.stdout) == [*(f"{name}\t" for name in bad), f"{good}\t{plain(caption)}"]
    for (name, cause), message in zip(bad.items(), lines(result.stderr), strict=False):
        assert name in message and cause in message
    assert "5 of 6 pictures could not be read" in result.stderr

    table = write("captions.tsv", [(name, "a caption") for name in [good, *bad, "gone.jpg"]])
    result = run("train", train=table, images=".", image_encoder=encoder, model="m", max_steps=1)
    assert "5 of 6 pictures could not be read, which leaves out 6 captions" in result.stderr
    assert info("m")["outcome"]["pairs"] == 1


def test_features_are_cached_until_their_picture_changes(encoder):
    def train():
        files = {"train": table, "images": "drawn", "image_encoder": encoder, "model": "m.regard"}
        run("train", max_steps=1, overwrite=True, **files, **SMALL)
        return {path: path.stat().st_mtime_ns for path in Path("cache").rglob("*.npy")}

    table = write("captions.tsv", draw_pictures("drawn", 2, 1))
    first = train()
    assert [numpy.load(path).dtype for path in first] == ["float16"] * 2
    assert train() == first
    shutil.copy("drawn/1-0.png", "drawn/1-1.png")
    assert len(train()) == 3


def test_text_needs_no_image_library(model):
    assert "vips" not in subprocess.check_output(["ldd", PROGRAM], text=True)
    draw_pictures("drawn", 1, 1)
    assert "regard translate" in refusal("caption", "drawn", model=model)


def test_the_report_shows_where_each_word_looked(browser, captioner):
    table = write("test.tsv", [*draw_pictures("new", 3, 2), ("gone.png", "Nothing.")])
    run("report", model=captioner, input=table, images="new", output="report.html")
    browser.open(Path("report.html"))
    assert browser.texts("#found")[0].startswith("3 pictures")
    assert browser.texts(".tile text") == ["a", "red", "disc", "on", "black"]
    assert not browser.all(".veil")[0].is_displayed()
    browser.point(browser.all(".words.output span")[1])
    assert browser.all(".veil")[0].is_displayed()
    assert browser.texts("#panels .reading")[0].startswith("red looks at row ")
    picture = browser.save_svg("m-picture-1.svg")
    assert len(list(picture.iter("{http://www.w3.org/2000/svg}image"))) == 6
    browser.click("Scores")
    assert browser.texts("tbody td")[:3] == ["100.00"] * 3
