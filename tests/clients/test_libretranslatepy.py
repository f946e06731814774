"""LibreTranslate's Python client, unchanged."""

from urllib.error import HTTPError

import pytest
from libretranslatepy import LibreTranslateAPI
from server import serving


@pytest.mark.parametrize("key", [None, "open & sesame"])
def test_it_translates_and_lists_languages(models, key):
    with serving([models["en-de"], models["de-en"]], api_key=key) as server:
        client = LibreTranslateAPI(server.address, key)
        assert client.translate("two five", "en", "de") == "zwei fünf"
        assert client.translate("fünf\ndrei", "auto", "en") == "five\nthree"
        assert client.detect("zwei fünf") == [{"confidence": 100, "language": "de"}]
        assert client.languages() == [
            {"code": "de", "name": "German", "targets": ["en"]},
            {"code": "en", "name": "English", "targets": ["de"]},
        ]
        with pytest.raises(HTTPError, match="400"):
            client.translate("two", "en", "es")
