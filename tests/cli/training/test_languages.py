"""Several languages in one model."""

from pathlib import Path

import pytest
from program import decoding, info, refusal, run, score, train, training, translate, write
from server import serving
from tasks import NUMBERS, QUICK, THOROUGH, TRAIN, UNSEEN, sources, targets

FRENCH = dict(zip(NUMBERS, ["un", "deux", "trois", "quatre", "cinq"], strict=True))


def in_french(pairs):
    return [(source, " ".join(FRENCH[w] for w in source.split())) for source in sources(pairs)]


def corpora(**tables):
    """en_de=rows gives the words `--train en:de=en_de.tsv`."""
    return [
        word
        for name, rows in tables.items()
        for word in ("--train", f"{name.replace('_', ':')}={write(f'{name}.tsv', rows).resolve()}")
    ]


@pytest.fixture(scope="module")
def several(tmp_path_factory):
    folder = tmp_path_factory.mktemp("several")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        words = corpora(en_de=TRAIN, en_fr=in_french(TRAIN), de_en=[p[::-1] for p in TRAIN])
        run("train", *words, **training(None, "all.regard", **THOROUGH | {"max_steps": 2000}))
    return folder / "all.regard"


def test_a_pair_is_held_out_in_both_directions():
    words = corpora(en_de=TRAIN, de_en=[pair[::-1] for pair in TRAIN])
    run("train", *words, **training(None, hold_out=20, save_split="held.tsv", max_steps=1))
    forward, backward = (
        {tuple(line.split("\t")) for line in Path(f"{way}.held.tsv").read_text().splitlines()}
        - {("source", "target")}
        for way in ("en-de", "de-en")
    )
    assert len(forward) >= 10 and forward <= set(TRAIN)
    assert backward == {pair[::-1] for pair in forward}


def test_a_directions_held_out_pairs_do_not_replace_its_corpus():
    corpus = write("en-de.a.tsv", TRAIN)
    words = ["--train", f"en:de={corpus}", *corpora(en_fr=in_french(TRAIN))]
    flags = training(None, hold_out=20, save_split="a.tsv", max_steps=1, overwrite=True)
    assert "en-de.a.tsv" in refusal("train", *words, **flags)
    assert len(corpus.read_text().splitlines()) == len(TRAIN)


def test_the_target_is_chosen_when_translating(several):
    assert translate(several, sources(UNSEEN), target_language="de") == targets(UNSEEN)
    assert translate(several, ["two five"], target_language="FR-ca") == ["deux cinq"]
    assert translate(several, ["zwei fünf"], source_language="de") == ["two five"]
    pair = [("two five", "deux cinq")]
    assert score(several, pair, target_language="fr") > [-1]
    assert score(several, pair, target_language="de") < [-5]


def test_a_model_says_which_languages_it_has(several):
    found = [(each["source"], each["target"]) for each in info(several)["directions"]]
    assert found == [("en", "de"), ("en", "fr"), ("de", "en")]
    assert "--source-language and --target-language" in refusal("translate", **decoding(several))
    said = refusal("translate", **decoding(several, source_language="de", target_language="fr"))
    assert "it has en to de, en to fr, de to en" in said


@pytest.mark.parametrize("command", ["quantize", "average"])
def test_a_model_that_is_made_from_it_has_them_too(several, command):
    run(command, model=several, output="new.regard")
    assert translate("new.regard", ["two five"], target_language="fr") == ["deux cinq"]
    assert translate("new.regard", ["two five"], target_language="de") == ["zwei fünf"]


def test_each_direction_is_served(several):
    with serving(several) as server:
        offered = {each["code"]: each["targets"] for each in server.get("/languages")}
        assert (offered["en"], offered["de"]) == (["de", "fr"], ["en"])
        assert server.post(q="two", source="en", target="fr") == {"translatedText": "deux"}
        assert server.post(q="two", model="all-en-de") == {"translatedText": "zwei"}
        server.error(400, q="two")


def test_each_direction_remembers_its_own_pairs():
    words = corpora(en_de=[("yes", "ja")], en_fr=[("yes", "oui")])
    run("train", *words, **training(None, max_steps=1, remember=True))
    assert translate("m.regard", ["yes"], target_language="de") == ["ja"]
    assert translate("m.regard", ["yes"], target_language="fr") == ["oui"]


def test_one_pair_of_languages_makes_a_plain_model():
    run("train", *corpora(en_de=TRAIN), **training(None, "a.regard", max_steps=3))
    train("en_de.tsv", "b.regard", max_steps=3, source_language="en", target_language="de")
    assert Path("a.regard").read_bytes() == Path("b.regard").read_bytes()


def test_a_run_is_resumed_exactly_and_with_its_own_languages():
    words = corpora(en_de=TRAIN, en_fr=in_french(TRAIN))
    run("train", *words, **training(None, "whole.regard", max_steps=12))
    run("train", *words, **training(None, max_steps=5))
    others = corpora(en_de=TRAIN, en_it=in_french(TRAIN))
    assert "other languages" in refusal("train", *others, **training(None, resume=True))
    run("train", *words, **training(None, max_steps=12, resume=True))
    assert Path("m.regard").read_bytes() == Path("whole.regard").read_bytes()


def test_fine_tuning_adds_a_language(model):
    words = corpora(en_de=TRAIN, en_fr=in_french(TRAIN))
    flags = {"fine_tune": model, "model": "m.regard", "threads": 1, "hold_out": 0}
    run("train", *words, **flags, epochs=30, learning_rate=0.01)
    assert translate("m.regard", ["two five"], target_language="fr") == ["deux cinq"]
    assert translate("m.regard", ["two five"], target_language="de") == ["zwei fünf"]


def test_fine_tuning_keeps_each_languages_vector_and_warns_of_those_left_out(several):
    words = corpora(en_fr=in_french(TRAIN), en_de=TRAIN)
    flags = {"fine_tune": several, "model": "m.regard", "threads": 1, "hold_out": 0}
    said = run("train", *words, **flags, max_steps=1, learning_rate=1e-12).stderr
    assert "will not have de:en" in said
    expected = score(several, UNSEEN, target_language="de")
    assert score("m.regard", UNSEEN, target_language="de") == pytest.approx(expected, abs=1e-4)


def test_fine_tuning_adds_copying(trained):
    model = trained(tokens="word", architecture="luong")
    rows = [(f"{s} n{i}", f"{t} n{i}") for i, (s, t) in enumerate(TRAIN)]
    flags = {"fine_tune": model, "model": "m.regard", "threads": 1, "hold_out": 0, "min_count": 2}
    learning = {"epochs": 30, "learning_rate": QUICK["learning_rate"]}
    run("train", train=write("t.tsv", rows), copy=True, **flags, **learning)
    assert translate("m.regard", ["two five Anna"]) == ["zwei fünf Anna"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"train": "en_de.tsv"}, "give it as SOURCE:TARGET=en_de.tsv"),
        ({"valid": "de:en=en_de.tsv"}, "no --train is"),
        ({"corpus_cache": "cache.bin"}, "does not go with --corpus-cache"),
    ],
)
def test_a_corpus_whose_languages_are_unclear_is_refused(flags, message):
    words = corpora(en_de=TRAIN, en_fr=in_french(TRAIN))
    assert message in refusal("train", *words, **training(None, max_steps=1) | flags)
