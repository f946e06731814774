"""A model's methods answer as the command line does."""

import json
import math
import multiprocessing
from pathlib import Path
from xml.etree import ElementTree

import numpy
import program
import pytest
from pictures import draw_pictures, write_encoder
from program import TIMEOUT, TINY, as_text, decoding, lines, run, write
from tasks import THOROUGH, TRAIN, UNSEEN, inflections, numbers, sources, targets

import regard

SOURCES = sources(UNSEEN)


def load(file):
    return regard.load(file, threads=1, precision="fp32")


def assert_rows_are(array, rows, starts=None):
    """The command line prints six places, and of a local window only the window."""
    expected = numpy.zeros((len(rows), array.shape[1]))
    for row, weights, start in zip(expected, rows, starts or [0] * len(rows), strict=True):
        row[start : start + len(weights)] = weights
    numpy.testing.assert_allclose(array, expected, rtol=0, atol=1e-6)


def assert_same_as_jsonl(results, printed):
    for result, line in zip(results, map(json.loads, printed), strict=True):
        assert (result.source, result.source_tokens) == (line["source"], line["source_tokens"])
        for ours, theirs in zip(result.hypotheses, line["hypotheses"], strict=True):
            assert set(ours) == theirs.keys() - {"attention_start", "attention_position"}
            assert (ours.text, ours["tokens"]) == (theirs["text"], theirs["tokens"])
            assert ours.score == pytest.approx(theirs["score"], abs=1e-6)
            assert ours.log_probability == pytest.approx(theirs["log_probability"], abs=1e-6)
            assert ours.confidence == pytest.approx(theirs["confidence"], abs=1e-3)
            assert ours.attention.shape == (len(ours.tokens), len(result.source_tokens))
            assert_rows_are(ours.attention, theirs["attention"], theirs.get("attention_start"))


def test_a_memory_and_a_prefix_are_obeyed(model):
    known = model.translate("one", memory=write("memory.tsv", [("one", "uno")])).hypotheses[0]
    assert (known.text, known.origin, known.confidence) == ("uno", "memory", 1)
    assert model.translate("one two", prefix="drei ").text.startswith("drei")
    assert model.translate("one two").checks == []


def test_text_has_the_same_bytes_however_it_is_chunked(file, model):
    many = sources(numbers(700, seed=3)) + ["", "  one\u2028two "]
    printed = run("translate", stdin=as_text(many), **decoding(file)).stdout
    assert as_text(result.text for result in model.translate(iter(many))) == printed


def test_it_translates_lists_and_lone_strings(model):
    assert [str(result) for result in model.translate(SOURCES)] == targets(UNSEEN)
    assert model.translate(numpy.array(SOURCES))[3] == model.translate(SOURCES[3])
    assert model.translate([]) == []


@pytest.mark.parametrize("network", [{}, {"attention": "local-p", "window": 1}])
def test_n_best_lists_and_attention(file_of, network):
    file = file_of(TRAIN, tokens="word", max_steps=200, **network)
    flags = {"n_best": 3, "beam_size": 4, "length_penalty": 0.5, "attention_weights": True}
    results = load(file).translate([*SOURCES, ""], **flags)
    assert len(results[0].hypotheses) == 3
    assert_same_as_jsonl(results, program.translate(file, [*SOURCES, ""], format="jsonl", **flags))


def test_links_of_a_translation(file, model):
    (printed,) = program.search(file, ["one two three"], alignments=True)[0]
    links = model.translate("one two three", alignments=True).hypotheses[0].alignment
    assert links and " ".join(f"{i}-{j}" for i, j in links) == printed["alignment"]


def test_tags(tagged_file):
    model, rows = load(tagged_file), inflections(12, seed=2)
    printed = program.translate(tagged_file, [(lemma, tags) for lemma, _, tags in rows])
    results = model.translate(sources(rows), features=[tags for *_, tags in rows])
    assert [result.text for result in results] == printed
    assert model.translate("mond", features="N;PL").text.endswith("en")
    assert model.translate(["mond"], features="V;PST") == model.translate(["mond\tV;PST"])
    expected = program.score(tagged_file, rows, features_column=3, header="no")
    assert model.score(rows) == pytest.approx(expected, abs=1e-6)


def test_line_endings_and_a_byte_order_mark_are_not_text(tagged_file):
    model = load(tagged_file)
    with write("words", ["\ufeffmond", "stern\r"]).open(newline="") as file:
        assert model.translate(file, features="N;PL") == model.translate(
            ["mond", "stern"], features="N;PL"
        )
    assert regard.evaluate(["a\n"], ["a\r\n"], metrics="accuracy")["accuracy"].score == 100


def test_scores(file, model):
    pairs = [*UNSEEN, ("one two", "drei")]
    expected = program.score(file, pairs, length_penalty=1)
    assert model.score(pairs, length_penalty=1) == pytest.approx(expected, abs=1e-6)
    with pytest.warns(regard.RegardWarning, match="the pair at index 1: "):
        fits, too_long = model.score([("one", "eins"), ("one", "eins " * 9)], max_output_length=5)
    assert fits < 0 and math.isnan(too_long)


def test_alignments(file, reverse_file, model):
    flags = decoding(file, input=write("pairs.tsv", UNSEEN))
    assert as_text(map(str, model.align(UNSEEN))) == run("align", **flags).stdout

    printed = run("align", reverse_model=reverse_file, posterior=True, format="jsonl", **flags)
    both = model.align(UNSEEN, reverse_model=load(reverse_file), posterior=True)
    for ours, line, (source, target) in zip(both, lines(printed.stdout), UNSEEN, strict=True):
        theirs = json.loads(line)
        assert str(ours) == theirs["alignment"]
        assert ours.attention.shape == (len(target.split()), len(source.split()))
        for name in ("attention", "reverse_attention"):
            assert_rows_are(getattr(ours, name), theirs[name], theirs[f"{name}_start"])


def test_alignments_with_no_model():
    more = [(f"{source} one", f"{target} eins") for source, target in UNSEEN]
    found = regard.align(UNSEEN, train=more, threads=1)
    printed = run("align", input=write("pairs.tsv", UNSEEN), train=write("more.tsv", more))
    assert as_text(map(str, found)) == printed.stdout
    for ours, (source, target) in zip(found, UNSEEN, strict=True):
        assert ours.attention.shape == (len(target.split()), len(source.split()))
        assert ours.reverse_attention.shape == ours.attention.T.shape
    with pytest.warns(regard.RegardWarning, match="max_input_length"):
        assert regard.align([("a b c", "d")], max_input_length=2)[0].links == []


def test_an_ensemble(file, file_of, model):
    other = file_of(TRAIN, tokens="word", seed=2, max_steps=200)
    results = regard.ensemble([model, load(other)]).translate(SOURCES, attention_weights=True)
    printed = program.translate([file, other], SOURCES, format="jsonl", attention_weights=True)
    assert_same_as_jsonl(results, printed)


def test_a_model_in_fp32_works_with_one_in_the_usual_precision_or_is_refused(file, model):
    usual = regard.load(file, threads=1)
    try:
        both = regard.ensemble([model, usual])
    except regard.InputError as error:  # where that is bf16
        assert "differ in precision" in str(error)
        return
    assert list(map(str, both.translate(SOURCES))) == list(map(str, model.translate(SOURCES)))
    mixed, alike = (model.align(UNSEEN[:1], reverse_model=other)[0] for other in (usual, model))
    assert numpy.allclose(mixed.reverse_attention, alike.reverse_attention, atol=0.02)


def test_a_result_draws_the_figure_of_the_command_line(file, model):
    program.translate(file, ["two five one"], attention_svg="figure.svg")
    figure = model.translate("two five one")._repr_svg_()
    assert figure == Path("figure.svg").read_text()
    assert "fünf" in "".join(ElementTree.fromstring(figure).itertext())
    assert model.translate("")._repr_svg_() is None


def test_a_model_with_no_attention_draws_nothing(file_of):
    file = file_of(TRAIN, tokens="word", attention="none", max_steps=200)
    assert load(file).translate("one")._repr_svg_() is None


def test_info(model):
    info = model.info
    assert (info.source_language, info.target_language) == ("en", "de")
    assert (info.reads_tags, info.reads_pictures, info.has_attention) == (False, False, True)
    assert info.settings["hidden-size"] == "32"


def test_a_saved_model_is_its_file(file, model):
    model.save("copy.regard")
    assert Path("copy.regard").read_bytes() == file.read_bytes()
    assert load(file.read_bytes()).translate(SOURCES) == model.translate(SOURCES)

    Path("taken").write_text("mine")
    with pytest.raises(regard.InputError, match="overwrite=True"):
        model.save("taken")
    assert Path("taken").read_text() == "mine"
    model.save("taken", overwrite=True)
    assert Path("taken").read_bytes() == file.read_bytes()
    assert sorted(path.name for path in Path().iterdir()) == ["copy.regard", "taken", "tmp"]


@pytest.mark.skipif(
    not (Path(regard.__file__).with_name("bin") / "libregard_images.so").exists(),
    reason="built without libvips",
)
@pytest.mark.filterwarnings("ignore:.*length limit")
def test_captions():
    rows, seen = draw_pictures("photos", 8, seed=1), []
    flags = {"images": "photos", "image_encoder": write_encoder("encoder.safetensors")}
    flags |= TINY | {"hold_out": 0, "max_steps": 30, "precision": "fp32"}
    model = regard.train(rows, model="m.regard", progress=seen.append, **flags)
    assert seen[-1].step == 30

    paths = [Path("photos", name) for name, _ in rows[:2]]
    results = model.caption(paths, attention_weights=True)
    printed = run("caption", *paths, attention_weights=True, **decoding("m.regard")).stdout
    assert_same_as_jsonl(results, lines(printed))
    assert results[0].grid_columns ** 2 == len(results[0].source_tokens)
    from_bytes = model.caption(paths[1].read_bytes(), attention_weights=True)
    assert from_bytes.hypotheses == results[1].hypotheses
    with pytest.raises(regard.InputError, match="the picture at index 1"):
        model.caption([paths[0], b"no picture"])

    for _ in range(2):
        with multiprocessing.get_context("fork").Pool(2) as pool:
            assert pool.map_async(model.caption, paths).get(TIMEOUT) == model.caption(paths)


def test_documents_are_translated_as_texts_and_as_files(model):
    page, translated = "<p>two <b>five</b></p>\n", "<p>zwei <b>fünf</b></p>\n"
    assert model.translate(page, document_format="html").text == translated
    Path("in.html").write_text(page)
    model.translate_file("in.html", Path("out.html"))
    assert Path("out.html").read_text("utf-8") == translated
    with pytest.raises(regard.InputError, match=r"in\.html, line 1"):
        model.translate_file("in.html", "none.json", document_format="json")
    assert not Path("none.json").exists()
    Path("known.tsv").write_text("two\tzwei\n")
    for kind in ["memory", "glossary"]:
        with pytest.raises(regard.InputError, match=r"write over known\.tsv"):
            model.translate_file("in.html", "known.tsv", **{kind: "known.tsv"})


def test_a_model_of_several_languages_is_told_which_to_write(tmp_path):
    files = {"de": TRAIN, "xx": [(source, target.upper()) for source, target in TRAIN]}
    corpora = [(Path(f"en:{code}={write(f'{code}.tsv', rows)}"),) for code, rows in files.items()]
    both = regard.train(corpora, tokens="word", hold_out=0, **TINY | THOROUGH | {"max_steps": 1600})
    assert both.info.directions == (("en", "de"), ("en", "xx"))
    assert both.translate("two five", target_language="de").text == "zwei fünf"
    assert both.translate("two five", target_language="xx").text == "ZWEI FÜNF"
    with pytest.raises(regard.InputError, match="--target-language"):
        both.translate("two five")
