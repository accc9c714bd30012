import gc
import hashlib
import threading
import warnings
import zipfile
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import platformdirs
import pytest

from simulation import InputError
from simulation.cli import main
from simulation.data import cache as parsed
from simulation.data.datasets import DATASETS
from simulation.data.datasets.files import locate

CONTENT = b"1 2\n3 4\n"
CHECKSUMS = {"a.txt": hashlib.sha256(CONTENT).hexdigest()}


class Handler(SimpleHTTPRequestHandler):
    """Breaks off in the middle of any file that has a `.cut` beside it."""

    def copyfile(self, source, target):
        content = source.read()
        target.write(content[:3] if Path(f"{source.name}.cut").exists() else content)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def url(tmp_path, monkeypatch):
    """Of a loopback server for the folder `served`. The cache is the folder `cache`."""
    monkeypatch.delenv("FAIRLOOP_DATA", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(platformdirs, "user_cache_path", lambda project: tmp_path / "cache")
    (tmp_path / "served").mkdir()
    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path / "served")) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()
    with warnings.catch_warnings(action="ignore"):  # pooch leaves a refused download's socket open
        gc.collect()


def test_a_file_is_downloaded_once_and_again_if_it_is_damaged(url, tmp_path):
    served = tmp_path / "served/a.txt"
    served.write_bytes(CONTENT)
    path = locate("toy", url, CHECKSUMS)["a.txt"]
    path.write_bytes(CONTENT[:3])
    assert locate("toy", url, CHECKSUMS)["a.txt"].read_bytes() == CONTENT
    served.unlink()
    assert locate("toy", url, CHECKSUMS) == {"a.txt": tmp_path / "cache/toy/a.txt"}


def test_a_wrong_download_is_not_kept(url, tmp_path):
    (tmp_path / "served/a.txt").write_bytes(CONTENT[:3])
    with pytest.raises(InputError, match="checksum is wrong"):
        locate("toy", url, CHECKSUMS)
    assert not list((tmp_path / "cache/toy").iterdir())


def test_an_interrupted_download_is_not_kept_and_the_next_one_works(url, tmp_path):
    (tmp_path / "served/a.txt").write_bytes(CONTENT)
    (cut := tmp_path / "served/a.txt.cut").touch()
    with pytest.raises(InputError, match=r"could not download.*put a.txt from that address in"):
        locate("toy", url, CHECKSUMS)
    assert not list((tmp_path / "cache/toy").iterdir())
    cut.unlink()
    assert locate("toy", url, CHECKSUMS)["a.txt"].read_bytes() == CONTENT


def test_a_file_is_taken_from_a_zip_as_it_was_published(url, tmp_path):
    published = CONTENT.replace(b"\n", b"\r\n")
    checksums = {"a.txt": hashlib.sha256(published).hexdigest()}
    archive = tmp_path / "served/all.zip"
    archive.write_bytes(b"<html>")
    with pytest.raises(InputError, match="not the published archive"):
        locate("toy", f"{url}all.zip", checksums)
    with zipfile.ZipFile(archive, "w") as file:
        file.writestr("inner/a.txt", published)
    assert locate("toy", f"{url}all.zip", checksums)["a.txt"].read_bytes() == published
    assert [path.name for path in (tmp_path / "cache/toy").iterdir()] == ["a.txt"]


def test_the_published_music_data_downloads(url, tmp_path, lastfm):
    with zipfile.ZipFile(tmp_path / "served/all.zip", "w") as file:
        file.write(lastfm / "user_artists.dat", "user_artists.dat")
    tables = replace(DATASETS["lastfm"], url=f"{url}all.zip").read()
    assert len(tables["ratings"]) == 92_834


@pytest.mark.parametrize("place", ["data", "cache"])
def test_a_copy_put_in_place_by_hand_passes_by_one_rule(url, tmp_path, monkeypatch, place):
    monkeypatch.setenv("FAIRLOOP_DATA", str(tmp_path / "data"))
    own = tmp_path / place / "toy/a.txt"
    own.parent.mkdir(parents=True)
    for content in (CONTENT, b"1 2\r\n3 4\r\n", b"1 2\n3 4", b"1 2\r\n3 4"):
        own.write_bytes(content)
        assert locate("toy", url, CHECKSUMS) == {"a.txt": own} and own.read_bytes() == content
    own.write_bytes(b"1 2\n")
    with pytest.raises(InputError, match="differs from the published file"):
        locate("toy", url, CHECKSUMS)
    assert own.read_bytes() == b"1 2\n"


def test_a_failed_download_is_one_message_that_says_what_to_put_where(url, monkeypatch, capsys):
    monkeypatch.setitem(DATASETS, "norwegian", replace(DATASETS["norwegian"], url=url))
    monkeypatch.setattr(parsed, "_in_use", {})
    assert main(["norwegian"]) == 2
    message = capsys.readouterr().err.splitlines()[-1]
    assert message.startswith("error: ") and "the server answered 404" in message
    assert "data_people.txt" in message and "$FAIRLOOP_DATA/norwegian" in message
