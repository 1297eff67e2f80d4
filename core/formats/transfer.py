"""Cancellable, verified HTTP transfers that trust the system's certificate store."""

import hashlib
import re
import ssl
import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, override

import requests
import truststore
from requests.adapters import HTTPAdapter

from wordscope.core.errors import Cancelled, InputError
from wordscope.core.messages import Message
from wordscope.core.progress import Progress

_TIMEOUT_SECONDS = 60
_CHUNK_BYTES = 1 << 18
# MD5, a Git blob's SHA-1 and SHA-256, by the number of hexadecimal digits.
_ALGORITHMS = {32: "md5", 40: "sha1", 64: "sha256"}


class _SystemTrustAdapter(HTTPAdapter):
    def __init__(self) -> None:
        super().__init__()
        self._ssl_context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)

    @override
    def build_connection_pool_key_attributes(self, *args: Any, **kwargs: Any) -> Any:
        host_parameters, pool_options = super().build_connection_pool_key_attributes(*args, **kwargs)
        return host_parameters, {**pool_options, "ssl_context": self._ssl_context}


def _run_in_thread[Result](task: Callable[[], Result], progress: Progress) -> Result:
    """Wait for `task` on a daemon thread, so that an unresponsive server blocks neither cancel nor exit."""
    future: Future[Result] = Future()

    def run_task() -> None:
        try:
            future.set_result(task())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run_task, daemon=True).start()
    while not wait([future], 0.1).done:
        progress.raise_if_cancelled()
    return future.result()


@contextmanager
def _open_url(
    url: str, headers: Mapping[str, str], progress: Progress, method: str = "GET"
) -> Iterator[requests.Response]:
    progress.report_step(Message("Connecting"), 0)
    with requests.Session() as session:
        session.mount("https://", _SystemTrustAdapter())
        with _run_in_thread(
            lambda: session.request(method, url, headers=headers, stream=True, timeout=_TIMEOUT_SECONDS),
            progress,
        ) as response:
            response.raise_for_status()
            try:
                yield response
            except Cancelled, KeyboardInterrupt:
                with suppress(ValueError, RuntimeError, OSError):  # The response may be complete.
                    response.raw.shutdown()  # Closing would wait for a blocked read.
                raise


def fetch_json(url: str, headers: Mapping[str, str], progress: Progress) -> Any:
    with _open_url(url, headers, progress) as response:
        return _run_in_thread(response.json, progress)


def fetch_etag_checksum(url: str, headers: Mapping[str, str], progress: Progress) -> str:
    """Return the Git or LFS checksum that a Hugging Face hub sends as the ETag of `url`, or ""."""
    with _open_url(url, headers, progress, "HEAD") as response:
        steps = [*response.history, response]
    for step in steps:
        etag = step.headers.get("X-Linked-Etag", step.headers.get("ETag", ""))
        # A content delivery network, which sends no commit, has ETags of its own.
        if "X-Repo-Commit" in step.headers and (match := re.search(r'"([0-9a-f]{40}|[0-9a-f]{64})"', etag)):
            return match[1]
    return ""


def _has_checksum(path: Path, checksum: str, progress: Progress) -> bool:
    size = path.stat().st_size
    digest = hashlib.new(_ALGORITHMS.get(len(checksum), "sha256"), usedforsecurity=False)
    if digest.name == "sha1":
        digest.update(b"blob %d\0" % size)
    with path.open("rb") as file:
        while chunk := file.read(16 * _CHUNK_BYTES):
            progress.report_step(Message("Verifying {name}", name=path.name), file.tell() / size)
            digest.update(chunk)
    return digest.hexdigest() == checksum


def fetch_file(url: str, path: Path, checksum: str, headers: Mapping[str, str], progress: Progress) -> None:
    """Download `url` to `path` and verify it. `path` is closed on return, also after cancellation."""
    stage = Message("Downloading {name}", name=path.name)
    with _open_url(url, headers, progress) as response, path.open("wb") as file:
        length = response.headers.get("Content-Length", "")
        total_bytes = int(length) if length.isdecimal() else 0
        chunks = response.iter_content(_CHUNK_BYTES)
        while chunk := _run_in_thread(lambda: next(chunks, b""), progress):
            file.write(chunk)
            progress.report_step(stage, file.tell() / total_bytes if total_bytes else 0)
    if not checksum:
        progress.report_warning(Message("The server gives no checksum for {name}.", name=path.name))
    elif not _has_checksum(path, checksum, progress):
        raise InputError("{name} did not match its checksum and was discarded. Try again.", name=path.name)


@contextmanager
def convert_download_errors(name: str) -> Iterator[None]:
    """Convert an `OSError` to an `InputError` that gives the cause."""
    try:
        yield
    except OSError as error:
        reason = str(error.strerror or error)
        status = getattr(getattr(error, "response", None), "status_code", None)
        if status in (401, 403, 404):
            reason = Message("it does not exist, or it requires authentication")
        elif status:
            reason = Message("the server returned HTTP status {status}. Try again later", status=status)
        elif isinstance(error, requests.exceptions.SSLError):
            reason = Message(
                "the secure connection failed. Behind a proxy, add its certificate to the system's store"
            )
        elif isinstance(error, requests.exceptions.ChunkedEncodingError):
            reason = Message("the connection was interrupted. Try again")
        elif isinstance(error, ConnectionError | requests.RequestException):
            reason = Message("the server cannot be reached. Check that you are online")
        raise InputError("Cannot download {name}: {reason}.", name=name, reason=reason) from error
