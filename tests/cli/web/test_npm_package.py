"""The decoder as WebAssembly, against the program."""

import gzip
import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from program import run, score, search, train, translate, write
from tasks import QUICK, THOROUGH, UNSEEN, inflections, sentences, sources
from web import PACKAGE, in_node, install, needs_package, site

pytestmark = needs_package

ODD = ["", " ", "ONE Two", "one 😀 語 e\u0301", "one <b>3.5%</b> two", "one. two three! four"]
KINDS = {
    "word": (sentences, {"tokens": "word"}),
    "subword": (sentences, {"tokens": "subword", "stand_ins": True}),
    "tagged": (inflections, {"tokens": "char", "architecture": "transducer", "features_column": 3}),
    "transformer": (sentences, {"tokens": "word", "architecture": "transformer", "layers": 1}),
}
TEXTS = "(await regard.load(read(model))).translate(lines).map(({text}) => text)"


@pytest.fixture(scope="module", params=KINDS)
def cases(request, tmp_path_factory):
    """A model in fp32 and in int8, each with lines and the program's answers to them."""
    task, flags = KINDS[request.param]
    folder = tmp_path_factory.mktemp(request.param)
    wide, narrow = folder / "fp32.regard", folder / "int8.regard"
    sizes = {"embedding_size": 32, "learning_rate": 0.01, "target_column": 2}
    train(write(folder / "pairs.tsv", task(600, 1)), wide, **THOROUGH | sizes | flags)
    run("quantize", model=wide, output=narrow)
    lines = ["\t".join(row[:1] + row[2:]) for row in task(400, 2)] + ODD
    return [(model, lines, translate(model, lines)) for model in (wide, narrow)]


def assert_agree(found, expected):
    assert len(set(expected)) > len(expected) / 2
    assert sum(a == b for a, b in zip(found, expected, strict=True)) >= 0.995 * len(expected)


def test_node_gives_the_programs_text(cases):
    for model, lines, expected in cases:
        assert_agree(in_node(f"return {TEXTS}", model=model, lines=lines), expected)


def test_a_page_and_its_worker_give_the_programs_text(cases, browser):
    install()
    Path("index.html").write_text('<!doctype html><link rel="icon" href="data:,">')
    Path("job.js").write_text(f"""import * as regard from './node_modules/regard-decoder/index.js';
        export async function job([model, lines]) {{
          const bytes = await (await fetch(model)).arrayBuffer(), read = () => bytes;
          return {TEXTS};
        }}
        self.onmessage = async ({{data}}) => postMessage(await job(data));""")
    script = """const [work, done] = arguments, worker = new Worker('job.js', {type: 'module'});
        worker.postMessage(work);
        worker.onmessage = async ({data}) =>
            done([data, await (await import('/job.js')).job(work)]);"""
    with site(Path.cwd()) as address:
        browser.open(address)
        for model, lines, expected in cases:
            shutil.copy(model, ".")
            for found in browser.driver.execute_async_script(script, [model.name, lines]):
                assert_agree(found, expected)


def test_options_and_results_are_the_programs(model):
    result, scores, info = in_node(
        """const m = await regard.load(read(model));
           const options = {nBest: 3, attentionWeights: true, alignments: true, topK: undefined};
           return [m.translate('two five', options), m.score(pairs), m.info];""",
        model=model,
        pairs=[*UNSEEN[:3], ("", "eins")],
    )
    expected = search(model, ["two five"], n_best=3, attention_weights=True, alignments=True)[0]
    assert (result["text"], result["warnings"]) == ("zwei fünf", [])
    assert [one["text"] for one in result["hypotheses"]] == [one["text"] for one in expected]
    best = result["hypotheses"][0]
    assert best["logProbability"] == pytest.approx(expected[0]["log_probability"], abs=1e-4)
    assert best["attention"][1] == pytest.approx(expected[0]["attention"][1], abs=1e-4)
    assert best["alignment"] == expected[0]["alignment"]
    assert scores == pytest.approx([*score(model, UNSEEN[:3]), None], abs=1e-3)
    assert (info["hasAttention"], info["readsTags"]) == (True, False)


def test_running_text_is_split_by_the_languages_rules(pairs):
    train(pairs, **QUICK, max_steps=300, source_language="de", target_language="en")
    text = "One bzw. Two. Three 😀 four!\n\nFive\n"
    body = "return (await regard.load(read('m.regard'))).translate(text, {document: true}).text"
    expected = run("translate", model="m.regard", document=True, precision="fp32", stdin=text)
    assert in_node(body, text=text) == expected.stdout


def test_a_pattern_protects_as_a_string_or_a_regexp(trained):
    body = """const m = await regard.load(read(model));
        const patterns = [/TWO/i, ['(?w)\\\\btwo\\\\b']];
        return patterns.map(protect => m.translate('two', {protect}).text);"""
    assert in_node(body, model=trained(tokens="subword", stand_ins=True)) == ["two", "two"]


def test_a_damaged_model_is_an_exception_and_the_next_one_works(model):
    errors, text = in_node(
        """const good = read(model), errors = [];
           const flipped = at => good.map((byte, i) => i === at ? byte ^ 0x41 : byte);
           const places = [0, 3, 4, 7, 9, 40, 900, good.length >> 1, good.length - 1];
           const cut = [0, 5, 300, good.length - 1].map(length => good.subarray(0, length));
           for (const bytes of [...places.map(flipped), ...cut, 'm.regard', null]) {
             await regard.load(bytes).catch(e => errors.push(e instanceof regard.InputError));
           }
           return [errors, (await regard.load(good)).translate('one').text];""",
        model=model,
    )
    assert (errors, text) == ([True] * 15, "eins")


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("translate('one', {beamSize: 0})", "beamSize must be"),
        ("translate('one', {bemSize: 2})", "unknown setting bemSize"),
        ("translate('one', {glossary: 'terms.tsv'})", "reads none"),
        ("translate('<p>one', {documentFormat: 'html'})", "only plain text"),
        ("translate('one', {nBest: 10})", "add beamSize 10"),
        ("translate([1])", "array of strings"),
        ("translate()", "array of strings"),
        ("score(['one', 'eins'])", "array of pairs"),
    ],
)
def test_a_wrong_call_names_its_cause_and_spares_the_model(model, call, cause):
    name, message, text = in_node(
        f"""const m = await regard.load(read(model));
            try {{ m.{call}; }} catch ({{name, message}}) {{
              return [name, message, m.translate(['one', '\\ud800\\0'])[0].text];
            }}""",
        model=model,
    )
    assert (name, text) == ("InputError", "eins")
    assert cause in message


def test_the_code_may_lie_elsewhere(model):
    found = in_node(
        """const open = wasm => regard.load(read(model), {wasm}).then(
               m => m.translate('one').text, error => error.name);
           return Promise.all([open(path), open(read(path)), open('absent.wasm')]);""",
        model=model,
        path=PACKAGE / "index.wasm",
    )
    assert found == ["eins", "eins", "RegardError"]


def test_calls_leave_no_memory_behind(model):
    before, after = in_node(
        """const m = await regard.load(read(model));
           const grown = () => {
             for (let i = 0; i < 200; ++i) m.translate(lines, {attentionWeights: true});
             gc();
             return process.memoryUsage().external;
           };
           return [grown(), grown()];""",
        model=model,
        lines=sources(UNSEEN),
    )
    assert after < before + 100_000


def test_it_is_a_small_download():
    assert sum(len(gzip.compress(file.read_bytes())) for file in PACKAGE.iterdir()) < 1_500_000
    version = json.loads((PACKAGE / "package.json").read_text())["version"]
    assert run("--version").stdout == f"regard {version}\n"


def test_the_types_name_every_option_of_search():
    text = run("translate", "--help-all").stdout
    flags = re.findall(r"^  --(?:\[no-\])?([a-z-]+)", text[text.index("\nSearch") :], re.MULTILINE)
    elsewhere = "glossary memory dictionary document-format threads precision device profile"
    types = (PACKAGE / "index.d.ts").read_text()
    for flag in set(flags) - set(elsewhere.split()):
        assert f"  {re.sub('-(.)', lambda dash: dash[1].upper(), flag)}?: " in types


@pytest.mark.skipif(not shutil.which("tsc"), reason="TypeScript is not installed")
def test_the_types_take_right_calls_and_refuse_wrong_ones():
    install()
    Path("use.mts").write_text("""import {load} from 'regard-decoder';
        const model = await load(new Uint8Array());
        const texts: string[] = model.translate(['a'], {terms: {a: 'b'}}).map(({text}) => text);
        // @ts-expect-error
        model.translate('a', {beamSize: 'wide'});""")
    flags = ["--strict", "--noEmit", "--module", "node16", "--target", "es2022"]
    subprocess.run(["tsc", *flags, "use.mts"], check=True)
