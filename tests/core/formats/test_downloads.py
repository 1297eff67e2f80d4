"""Downloads from a mock server on the loopback address."""

import gzip
import hashlib
import json
import socket
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import numpy as np
import psutil
import pytest
from huggingface_hub import constants
from safetensors.numpy import save

from wordscope.core.errors import Cancelled, InputError
from wordscope.core.formats import downloads, load
from wordscope.core.progress import Progress

VECTORS = gzip.compress(b"a 0.5 1.5\nb 2.5 3.5\n")
TIMEOUT_SECONDS = 60


class MockRequestHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        path = urlsplit(self.path).path
        self.server.requested_paths.append(path)
        if path == "/stalled":
            self.server.on_stall()
            self.server.shutdown_event.wait(TIMEOUT_SECONDS)
            return
        if path == "/partial":
            self.send_response(200)
            self.send_header("Content-Length", str(1 << 20))
            self.end_headers()
            self.wfile.write(bytes(1 << 19))
            self.server.shutdown_event.wait(TIMEOUT_SECONDS)
            return
        body = self.server.files.get(path, b"")
        status = 200 if body else 404
        self.send_response(302 if path == "/moved" else status)
        self.send_header("Location", "/vectors")
        self.send_header("Content-Length", str(len(body) + (1 if path == "/dropped" else 0)))
        self.end_headers()
        self.wfile.write(body)

    def do_HEAD(self):
        self.send_response(200)
        self.send_header("X-Repo-Commit", "abc")
        self.send_header("ETag", f'"{"0" * 40}"')
        self.end_headers()

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), MockRequestHandler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.requested_paths = []
        server.shutdown_event = threading.Event()
        server.files = {"/vectors": VECTORS, "/dropped": VECTORS[:9], "/changed": VECTORS[::-1]}
        monkeypatch.setattr(downloads, "get_download_directory", lambda: tmp_path)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        set_hub_endpoint(monkeypatch, server.url)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown_event.set()
        server.shutdown()


def set_hub_endpoint(monkeypatch, url):
    monkeypatch.setattr(constants, "ENDPOINT", url)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)


def patch_catalog(monkeypatch, url):
    entry = replace(downloads.CATALOG[0], name="tiny", url=url, md5=hashlib.md5(VECTORS).hexdigest())
    monkeypatch.setattr(downloads, "CATALOG", (entry,))


def list_file_names(directory):
    return [path.name for path in sorted(directory.rglob("*")) if path.is_file()]


def test_download_follows_redirect_and_is_cached(server, monkeypatch, tmp_path):
    patch_catalog(monkeypatch, f"{server.url}/moved")
    fractions = []
    path = downloads.fetch_resource("tiny", Progress(lambda stage, fraction: fractions.append(fraction)))
    assert load(path).words == ["a", "b"]
    assert (fractions[0], fractions[-1]) == (0, 1)
    assert downloads.fetch_resource("tiny") == path
    assert (server.requested_paths, list_file_names(tmp_path)) == (["/moved", "/vectors"], ["tiny.gz"])


@pytest.mark.parametrize(
    ("path", "message"), [("dropped", "interrupted"), ("changed", "checksum"), ("missing", "does not exist")]
)
def test_failed_download_leaves_no_files(server, monkeypatch, tmp_path, path, message):
    patch_catalog(monkeypatch, f"{server.url}/{path}")
    with pytest.raises(InputError, match=message):
        downloads.fetch_resource("tiny")
    assert not list(tmp_path.iterdir())


def test_cancel_interrupts_stalled_download(server, monkeypatch, tmp_path):
    patch_catalog(monkeypatch, f"{server.url}/stalled")
    progress = Progress()
    server.on_stall = progress.cancel
    with pytest.raises(Cancelled):
        downloads.fetch_resource("tiny", progress)
    assert not list_file_names(tmp_path)


@pytest.mark.parametrize("name", ["tiny", "owner/model"])
def test_connection_failure_raises_input_error(server, monkeypatch, name):
    with socket.socket() as unlistened_socket:
        unlistened_socket.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unlistened_socket.getsockname()[1]}"
        patch_catalog(monkeypatch, url)
        set_hub_endpoint(monkeypatch, url)
        with pytest.raises(InputError, match="Check that you are online"):
            downloads.fetch_resource(name)


@pytest.mark.parametrize("name", ["glove", "../model", "a/b/c"])
def test_unknown_name_error_lists_catalog(name):
    with pytest.raises(InputError, match="text8"):
        downloads.get_download_path(name)


def test_cancel_closes_file_before_deleting_it(server, monkeypatch, tmp_path):
    patch_catalog(monkeypatch, f"{server.url}/partial")
    open_paths = []

    class RecordingDirectory(downloads.TemporaryDirectory):
        def cleanup(self):
            open_paths.append([file.path for file in psutil.Process().open_files() if "tiny" in file.path])
            super().cleanup()

    monkeypatch.setattr(downloads, "TemporaryDirectory", RecordingDirectory)
    progress = Progress(lambda stage, fraction: fraction >= 0.5 and progress.cancel())
    with pytest.raises(Cancelled):
        downloads.fetch_resource("tiny", progress)
    assert (open_paths, list(tmp_path.iterdir())) == ([[]], [])


def test_git_file_is_verified_by_blob_id(server):
    publish_model(server, {"vocab.txt": b"a\nb\n", "model.safetensors": save({"wte.weight": np.eye(2)})})
    server.files["/owner/model/resolve/abc/vocab.txt"] = b"a\nc\n"
    with pytest.raises(InputError, match=r"vocab\.txt did not match its checksum"):
        downloads.fetch_resource("owner/model")


def test_file_without_listed_checksum_is_verified_by_etag(server):
    files = {"vocab.txt": b"a\n", "model.safetensors": b"unused"}
    publish_model(server, files)
    listing = {"sha": "abc", "siblings": [{"rfilename": name} for name in files]}
    server.files["/api/models/owner/model"] = json.dumps(listing).encode()
    with pytest.raises(InputError, match=r"vocab\.txt did not match its checksum"):
        downloads.fetch_resource("owner/model")


def test_static_model_downloads_by_short_name(server):
    files = {"vocab.txt": b"a\nb\n", "model.safetensors": save({"embedding.weight": np.eye(2)})}
    publish_model(server, {f"0_StaticEmbedding/{name}": body for name, body in files.items()}, "gpt2")
    assert load(downloads.fetch_resource("gpt2")).words == ["a", "b"]


def publish_model(server, files, model="owner/model"):
    siblings = [
        {"rfilename": name, "blobId": hashlib.sha1(b"blob %d\0%b" % (len(body), body)).hexdigest()}
        for name, body in files.items()
    ]
    server.files[f"/api/models/{model}"] = json.dumps({"sha": "abc", "siblings": siblings}).encode()
    server.files |= {f"/{model}/resolve/abc/{name}": body for name, body in files.items()}


def test_model_download_fetches_only_vocabulary_and_embedding_shard(server):
    index = json.dumps({"weight_map": {"h.weight": "1.safetensors", "wte.weight": "2.safetensors"}})
    shards = {"1.safetensors": b"unused", "2.safetensors": save({"wte.weight": np.eye(2)})}
    publish_model(server, shards | {"vocab.txt": b"a\nb\n", "model.safetensors.index.json": index.encode()})
    directory = downloads.fetch_resource("owner/model")
    assert list_file_names(directory) == ["2.safetensors", "model.safetensors.index.json", "vocab.txt"]
    assert load(directory).words == ["a", "b"]


def test_model_without_safetensors_is_rejected(server, tmp_path):
    publish_model(server, {"vocab.txt": b"a\n", "pytorch_model.bin": b"unused"})
    with pytest.raises(InputError, match="no safetensors"):
        downloads.fetch_resource("owner/model")
    assert not list_file_names(tmp_path)
