import pytest
from program import train, write
from tasks import QUICK, THOROUGH, TRAIN, inflections


@pytest.fixture(scope="session")
def models(tmp_path_factory):
    """English to German and back, and one with tags and a local window."""
    folder = tmp_path_factory.mktemp("models")
    for source, target, step in [("en", "de", 1), ("de", "en", -1)]:
        pairs = write(folder / f"{source}.tsv", [pair[::step] for pair in TRAIN])
        languages = {"source_language": source, "target_language": target}
        train(pairs, folder / f"{source}-{target}.regard", **languages, **THOROUGH)
    forms = write(folder / "forms.tsv", inflections(100, 1))
    flags = {"tokens": "char", "features_column": 3, "attention": "local-p", "max_steps": 50}
    train(forms, folder / "forms.regard", **flags, **QUICK)
    return {path.stem: path for path in folder.glob("*.regard")}
