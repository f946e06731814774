"""The Transformer, and its parts under other networks, with all that the other networks can do."""

import json
from pathlib import Path

import pytest
from program import info, lines, refusal, run, score, search, tensors, train, translate, write
from tasks import numbers, sentences, sources

SMALL = {"hidden_size": 32, "embedding_size": None, "dropout": 0, "epochs": 12, "layers": 2}
TRANSFORMER = {"architecture": "transformer"} | SMALL
PAIRS, NEW_PAIRS = numbers(800, 1), numbers(40, 2)


def share_right(model, **flags):
    outputs = translate(model, sources(NEW_PAIRS), **flags)
    return sum(out == right for out, (_, right) in zip(outputs, NEW_PAIRS, strict=True)) / 40


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("transformer")
    train(write(folder / "pairs.tsv", PAIRS), folder / "m.regard", **TRANSFORMER)
    return folder / "m.regard"


def test_it_learns_and_scores_what_it_finds(model):
    assert share_right(model) >= 0.9
    found = [best for best, *_ in search(model, sources(NEW_PAIRS))]
    pairs = list(zip(sources(NEW_PAIRS), (best["text"] for best in found), strict=True))
    assert score(model, pairs) == pytest.approx([b["log_probability"] for b in found], abs=1e-3)
    assert info(model)["format_version"] == 2


def test_batches_and_threads_change_nothing(model):
    alone = search(model, sources(NEW_PAIRS), batch_size=1)
    assert search(model, sources(NEW_PAIRS), batch_size=7, threads=2) == alone


def test_it_is_quantised_and_joins_an_ensemble_with_a_recurrent_model(model):
    run("quantize", model=model, output="q.regard")
    assert share_right("q.regard") >= 0.9
    train(write("pairs.tsv", PAIRS), "luong.regard", epochs=3)
    assert share_right([model, "luong.regard"]) >= 0.8


@pytest.mark.parametrize(
    "flags",
    [
        {"architecture": "transformer", "decoder_cell": "ssru"},
        {"architecture": "transformer", "encoder_cell": "lstm", "pre_norm": False},
        {"encoder_cell": "self-attention", "decoder_layers": 1, "learning_rate": 0.01},
    ],
)
def test_the_two_sides_are_chosen_apart(flags):
    train(write("pairs.tsv", PAIRS), **SMALL | flags)
    assert share_right("m.regard") >= 0.8


def test_guided_heads_align():
    write("links", [" ".join(f"{i}-{i}" for i in range(len(x.split()))) for x, _ in PAIRS])
    train(write("pairs.tsv", PAIRS), guided_alignment="links", **TRANSFORMER | {"epochs": 6})
    pair = write("one.tsv", [max(NEW_PAIRS, key=lambda pair: len(pair[0]))])
    links = run("align", model="m.regard", input=pair).stdout.split()
    assert len(links) > 3
    assert links == [f"{i}-{i}" for i in range(len(links))]


def test_a_resumed_run_ends_with_the_same_bytes():
    flags = {"preset": "transformer-tiny", "hidden_size": 16, "embedding_size": None}
    flags |= {"schedule": "constant", "warmup_steps": 2}
    train(write("pairs.tsv", PAIRS), "whole.regard", max_steps=8, **flags)
    train("pairs.tsv", max_steps=3, **flags)
    train("pairs.tsv", max_steps=8, resume=True, **flags)
    assert tensors("m.regard") == tensors("whole.regard")


def test_the_papers_preset_has_one_matrix_of_embeddings():
    tiny = {"hidden_size": 16, "embedding_size": None, "feed_forward_size": 8, "max_steps": 1}
    train(write("pairs.tsv", PAIRS), preset="transformer", **tiny)
    found = info()
    expected = {"layers": 6, "heads": 8, "pre-norm": False, "adam-beta2": 0.98}
    assert expected.items() <= found["settings"].items()
    assert [
        name for name in found["tensors"] if "embedding" in name or name == "output.weight"
    ] == ["decoder.embedding.weight"]


def test_the_chosen_size_suits_the_heads_and_fine_tuning_names_it():
    flags = {"train": write("pairs.tsv", PAIRS), "max_steps": 1, "threads": 1}
    run("train", model="m.regard", architecture="transformer", heads=6, **flags)
    assert info()["settings"]["hidden-size"] % 6 == 0
    said = refusal("train", model="b.regard", fine_tune="m.regard", hidden_size=60, **flags)
    assert "has --hidden-size" in said


def test_sharing_gives_way_to_two_kinds_of_token():
    flags = {"preset": "transformer-tiny", "source_tokens": "char", "max_steps": 1}
    train(write("pairs.tsv", PAIRS), **flags)
    assert info()["settings"]["share-embeddings"] is False


def test_fine_tuning_keeps_what_shared_embeddings_knew():
    flags = TRANSFORMER | {"share_embeddings": True, "features_column": 3}
    train(write("pairs.tsv", [(*pair, "A") for pair in PAIRS]), "base.regard", **flags)
    more = write("more.tsv", [("dozen", "Dutzend", "B"), ("one", "eins", "A")])
    still = {"features_column": 3, "max_steps": 1, "learning_rate": 1e-9}
    run("train", train=more, model="m.regard", fine_tune="base.regard", **still)
    tagged = [f"{source}\tA" for source in sources(NEW_PAIRS)]
    assert translate("m.regard", tagged) == translate("base.regard", tagged)


def test_with_no_other_flag_sentences_get_stand_ins_and_a_glossary():
    pairs = write("pairs.tsv", sentences(600, 1, names=0.2))
    small = {"hidden_size": 32, "layers": 1, "epochs": 4, "threads": 1}
    said = run("train", train=pairs, model="m.regard", architecture="transformer", **small).stderr
    assert "--share-embeddings" in said
    assert "warning" not in said
    line = sources(sentences(1, 5))[0]
    word = line.split()[1]
    [output] = translate("m.regard", [f"{line} 4711"], glossary=write("g.tsv", [(word, "Xyzzy")]))
    assert "4711" in output
    assert "Xyzzy" in output


def test_a_report_holds_every_head(model):
    write("in.txt", ["one two three", ""])
    run("report", model=model, source="in.txt", output="r.html")
    data = Path("r.html").read_text().split('type="application/json">')[1].split("</script>")[0]
    first, blank = json.loads(data)["systems"][0]["results"]
    assert "heads" not in blank
    maps = {(m["site"], m["layer"], m["head"]): m["rows"] for m in first["heads"]["maps"]}
    assert len(maps) == 3 * 2 * 4

    def dense(row):
        return ([0] * row[0] + row[1:] + [0] * 4)[:4]

    for (site, _, _), rows in maps.items():
        assert [sum(row[1:]) for row in rows] == pytest.approx([1000] * 4, abs=3)
        assert site != 1 or all(not any(dense(row)[t + 1 :]) for t, row in enumerate(rows))
    for t, row in enumerate(first["rows"]):
        heads = [dense(maps[2, 0, head][t]) for head in range(4)]
        assert dense(row) == pytest.approx([sum(w) / 4 for w in zip(*heads, strict=True)], abs=1.5)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (
            {"architecture": "transformer", "heads": 5, "hidden_size": 8},
            "--heads 5 must share --hidden-size",
        ),
        ({"architecture": "transformer", "attention": "local-p"}, "takes none of --attention"),
        ({"cell": "self-attention"}, "only a Transformer's decoder"),
        ({"share_embeddings": True}, "is for --architecture transformer"),
        (
            {"preset": "transformer", "share_embeddings": True, "source_tokens": "char"},
            "one kind of token",
        ),
    ],
)
def test_what_cannot_be_built_is_refused(flags, cause):
    pairs = write("pairs.tsv", PAIRS)
    assert cause in refusal("train", train=pairs, model="m.regard", max_steps=1, **flags)


def test_heads_without_a_transformer_get_a_warning_and_are_not_stored():
    said = train(write("pairs.tsv", PAIRS), preset="reference", heads=2, max_steps=1).stderr
    assert any("warning" in line and "--heads has no effect" in line for line in lines(said))
    assert info()["format_version"] == 1
