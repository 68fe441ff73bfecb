"""A real run's report in headless Chromium."""

import pytest
import yaml
from playwright.sync_api import expect, sync_playwright

import knotbench as api
from knotbench.formats.dotbracket import parse_brackets

HOSTILE = "<b>&_%=1"
ID = f"</script>{HOSTILE} $x$"
RNAS = [
    api.Rna("plain", "GGGGAAAACCCC", parse_brackets("((((....))))"), "hairpin"),
    api.Rna(ID, "GGGAAUUAACCCAAAA", parse_brackets("(((..[[..)))..]]"), HOSTILE),
]


@pytest.fixture(scope="module")
def results(knotbench, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    api.write(folder / "known.tsv", RNAS)
    api.write(
        folder / "made.tsv", [RNAS[0], api.Rna(ID, RNAS[1].sequence, parse_brackets("((.(.[..).))...]"))]
    )
    config = {
        "run": {"experiments": ["x"], "methods": [HOSTILE, "mfold-vienna"]},
        "datasets": {"known": {"path": "known.tsv"}},
        "experiments": {"x": {"tests": {"it's mine": {"dataset": "known"}}}},
        "methods": {HOSTILE: {"file": "made.tsv"}},
    }
    (folder / "my.yaml").write_text(yaml.safe_dump(config))
    knotbench("run", "--configfile", "my.yaml", cwd=folder)
    return folder / "results/quick"


@pytest.fixture
def page(results, require):
    flags = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=require("chromium"), args=flags)
        page, errors, requests = browser.new_page(), [], []
        page.on("console", lambda message: errors.append(message.text))
        page.on("pageerror", errors.append)
        page.on("request", lambda request: requests.append(request.url))
        page.goto((results / "report.html").as_uri())
        yield page
        browser.close()
    assert errors == []
    assert [url for url in requests if not url.startswith(("data:", "blob:"))] == [
        (results / "report.html").as_uri()
    ]


def test_names_show_as_text_and_columns_sort(page):
    methods = page.locator("#ranking tbody td:first-child")
    assert page.locator("b").count() == 0
    page.locator("#ranking th button", has_text="PPV").click()
    expect(methods).to_have_text(["mfold-vienna*", HOSTILE])
    page.locator("#ranking th button", has_text="PPV").click()
    expect(methods).to_have_text([HOSTILE, "mfold-vienna*"])
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")


def test_the_viewer_tells_pairs_apart(page):
    expect(page.locator("#rna option")).to_have_count(2)
    page.fill("#filter", "</script>")
    expect(page.locator("#rna option")).to_have_text([f"{ID} ({HOSTILE}, 16 nt)"])
    figure = page.locator("#arcs figure", has_text=HOSTILE)
    expect(figure.locator("figcaption")).to_have_text(f"{HOSTILE}: 3 right, 1 wrong, 2 missed")
    counts = [figure.locator(f"path.{kind}").count() for kind in ("right", "wrong", "missed", "right.knot")]
    assert counts == [6, 1, 2, 2]


def test_a_phone_needs_no_sideways_scrolling(page):
    page.set_viewport_size({"width": 375, "height": 700})
    expect(page.locator("#arcs figure")).to_have_count(2)
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
