"""What a model does with letters, names and tags that it has never seen."""

import pytest
from program import as_text, decoding, lines, refusal, run, score, search, translate, write
from tasks import QUICK, inflections, pronunciations, sentences

SMALL = QUICK | {"hidden_size": 48, "learning_rate": 0.01, "threads": 1, "hold_out": 0}


@pytest.fixture(scope="module")
def train(tmp_path_factory):
    def model_of(rows, **flags):
        folder = tmp_path_factory.mktemp("copying")
        run("train", train=write(folder / "t.tsv", rows), model=folder / "m", **SMALL | flags)
        return folder / "m"

    return model_of


@pytest.fixture(scope="module")
def inflector(train):
    return train(inflections(2000, 1), epochs=10, features_column=3)


def warnings(model, sources):
    said = run("translate", stdin=as_text(sources), **decoding(model)).stderr
    return [line for line in lines(said) if "warning" in line]


def test_an_unseen_letter_is_copied(inflector):
    asked = ["bołdi\tN;PL", "Žandor\tV;PST", "maгko\tN;SG"]
    assert translate(inflector, asked) == ["bołdien", "Žandorte", "maгko"]


def test_scoring_and_search_agree_on_a_copy(inflector):
    ((best,),) = search(inflector, ["bołdi\tN;PL"])
    rows = [("bołdi", best["text"], "N;PL")]
    assert score(inflector, rows, features_column=3) == [
        pytest.approx(best["log_probability"], abs=1e-4)
    ]


def test_an_ensemble_copies_too(inflector):
    assert translate([inflector, inflector], ["bołdi\tN;PL"]) == ["bołdien"]


def test_an_ensemble_must_agree_on_tags(inflector, train):
    untagged = train([row[:2] for row in inflections(2000, 1)], max_steps=1)
    assert "feature tags" in refusal("translate", model=[inflector, untagged])


def test_unseen_symbols_and_missing_tags_are_warned_of_by_line(inflector):
    first, second = warnings(inflector, ["bodi\tN;PL", "bołdi\tN;DU", "bodi"])
    assert "line 2: 'ł', 'DU' never occurred" in first
    assert "line 3" in second and "--features-column" in second
    assert any("30 further lines" in line for line in warnings(inflector, ["ł\tN;PL"] * 50))


def test_an_unseen_name_is_copied(train):
    model = train(sentences(2000, 1, names=0.15), epochs=20, subwords=400, guide_attention=False)
    ((source, target),) = sentences(1, 5)
    first, rest = source.split(" ", 1)
    for name in ["BALDOKE", "MŌGLI", "北京"]:
        assert translate(model, [f"{first} {name} {rest}"]) == [target.replace(" ", f" {name} ", 1)]


def test_a_guided_model_copies_most_unseen_names(train):
    model = train(sentences(2000, 1, names=0.15), epochs=20, subwords=400)
    for name in ["BALDOKE", "MŌGLI", "北京"]:
        named = [[side.replace(" ", f" {name} ", 1) for side in pair] for pair in sentences(20, 5)]
        sources, targets = zip(*named, strict=True)
        assert sum(map(str.__eq__, translate(model, sources), targets)) >= 16, name


def test_no_letter_enters_a_phone_inventory(train):
    rows = pronunciations(300, 1)
    model = train(rows, epochs=3)
    inventory = {phone for _, phones in rows for phone in phones.split()}
    assert set(translate(model, ["bołdi"])[0].split()) <= inventory
    assert "line 1: 'ł'" in warnings(model, ["bołdi"])[0]
