import gzip
import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
import yaml

from knotbench.data.settings import Source
from knotbench.data.sources import fetch
from knotbench.errors import UserError
from knotbench.files import files_under

CONTENT = b">a\nGAAAAC\n(....)\n"


@pytest.fixture
def served(tmp_path):
    """A source on a local server, and the file behind it."""
    (tmp_path / "www").mkdir()
    (tmp_path / "www/a.dbn").write_bytes(CONTENT)
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "www")
    ) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        url = f"http://127.0.0.1:{server.server_port}/a.dbn"
        yield (
            Source(file="a.dbn", url=url, sha256=hashlib.sha256(CONTENT).hexdigest()),
            tmp_path / "www/a.dbn",
        )
        server.shutdown()


def test_a_source_absent_from_the_mirror_is_downloaded(served, tmp_path):
    fetch(served[0], tmp_path / "out/a.dbn", tmp_path / "no-mirror")
    assert (tmp_path / "out/a.dbn").read_bytes() == CONTENT


def test_the_mirror_comes_first_and_may_be_gzipped(served, tmp_path):
    served[1].unlink()
    (tmp_path / "a.dbn.gz").write_bytes(gzip.compress(CONTENT))
    fetch(served[0], tmp_path / "out/a.dbn", tmp_path)
    assert (tmp_path / "out/a.dbn").read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("missing", "404.*--mirror.*--preset demo"),
        ("corrupt", "a.dbn: corrupt: its SHA-256"),
        ("corrupt mirror", "www/a.dbn: corrupt.*Delete it"),
    ],
)
def test_a_bad_source_is_an_error_and_leaves_no_file(served, tmp_path, fault, message):
    source, file = served
    file.unlink() if fault == "missing" else file.write_bytes(CONTENT[:-3])
    with pytest.raises(UserError, match=message):
        fetch(source, tmp_path / "out/a.dbn", file.parent if "mirror" in fault else None)
    assert files_under(tmp_path / "out") == []


def test_fetch_fills_a_mirror_that_a_run_accepts(served, tmp_path, knotbench):
    config = {
        "preset": "demo",
        "run": {"experiments": ["x"], "methods": ["rnafold"]},
        "sources": {"a": served[0].model_dump()},
        "datasets": {"a": {"source": "a"}},
        "experiments": {"x": {"tests": {"t": {"dataset": "a"}}}},
    }
    (tmp_path / "my.yaml").write_text(yaml.safe_dump(config))
    knotbench("fetch", "--preset", "demo", "--configfile", "my.yaml", "my mirror: é", cwd=tmp_path)
    served[1].unlink()
    run = ("run", "resources/a.dbn", "--configfile", "my.yaml")
    assert "--mirror" in knotbench(*run, cwd=tmp_path, fails=True).stderr
    assert not (tmp_path / "resources/a.dbn").exists()
    knotbench(*run, "--mirror", "my mirror: é", cwd=tmp_path)
    assert (tmp_path / "resources/a.dbn").read_bytes() == CONTENT
