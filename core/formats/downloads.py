"""Downloads of published vectors, corpora and Hugging Face models to the user's cache directory."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal
from urllib.parse import quote

from wordscope.core.errors import InputError, quote_text
from wordscope.core.messages import Message
from wordscope.core.progress import Progress
from wordscope.core.utils.paths import get_cache_directory

_MODEL_NAME_PATTERN = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)
# Only the hub's oldest model families have names without an owner, so a mistyped name needs no request.
_SHORT_NAME_PATTERN = re.compile(
    r"(distil)?(gpt2|bert|roberta|albert|camembert|t5|xlm|xlnet|openai-gpt)(-[\w-]+)?", re.ASCII
)
_SHARD_INDEX_FILE = "model.safetensors.index.json"
_GENSIM_DATA_URL = "https://github.com/RaRe-Technologies/gensim-data/releases/download/{name}/{name}.gz"


@dataclass(frozen=True)
class CatalogEntry:
    name: str
    kind: Literal["vectors", "corpus"]
    size_bytes: int
    md5: str
    url: str
    source: Message
    license: Message
    description: Message


def _create_glove_entry(dimensions: int, size_bytes: int, md5: str) -> CatalogEntry:
    name = f"glove-wiki-gigaword-{dimensions}"
    url = _GENSIM_DATA_URL.format(name=name)
    source = Message("Stanford NLP, through gensim-data")
    description = Message(
        "400,000 lower-case English words in {dimensions} dimensions, from Wikipedia and news",
        dimensions=dimensions,
    )
    return CatalogEntry(name, "vectors", size_bytes, md5, url, source, Message("PDDL"), description)


CATALOG: tuple[CatalogEntry, ...] = (
    _create_glove_entry(50, 69_182_535, "c289bc5d7f2f02c6dc9f2f9b67641813"),
    _create_glove_entry(100, 134_300_434, "40ec481866001177b8cd4cb0df92924f"),
    _create_glove_entry(300, 394_362_229, "29e9329ac2241937d55b852e8284e89b"),
    CatalogEntry(
        "text8",
        "corpus",
        33_182_058,
        "68799af40b6bda07dfa47a32612e5364",
        _GENSIM_DATA_URL.format(name="text8"),
        Message("Matt Mahoney, through gensim-data"),
        Message("As Wikipedia's text (GFDL, CC BY-SA)"),
        Message("17 million words of cleaned English Wikipedia, to train on"),
    ),
)


def get_download_directory() -> Path:
    return get_cache_directory() / "downloads"


def get_download_path(name: str) -> Path:
    """Return the cache path of `name`, which exists only once the download is complete and verified."""
    if any(entry.name == name for entry in CATALOG):
        return get_download_directory() / f"{name}.gz"
    if _MODEL_NAME_PATTERN.fullmatch(name):
        return get_download_directory() / "models" / name
    if _SHORT_NAME_PATTERN.fullmatch(name):
        return get_download_directory() / "models-without-owner" / name
    raise InputError(
        "There is no download called {name}. Choose one of {choices}, "
        "or a Hugging Face model as owner/model.",
        name=quote_text(name),
        choices=", ".join(entry.name for entry in CATALOG),
    )


def fetch_resource(name: str, progress: Progress | None = None) -> Path:
    """Download a `CATALOG` entry or a Hugging Face model unless it is cached, and return its path."""
    progress = progress or Progress()
    path = get_download_path(name)
    if path.exists():
        return path
    entry = next((entry for entry in CATALOG if entry.name == name), None)
    from wordscope.core.formats import transfer  # Slow to import.

    with transfer.convert_download_errors(name):
        path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(".part", ".", path.parent, ignore_cleanup_errors=True) as directory:
            temp_path = Path(directory, path.name)
            if entry:
                transfer.fetch_file(entry.url, temp_path, entry.md5, {}, progress)
            else:
                _fetch_model(name, temp_path, progress)
            if not path.exists():  # Another process may have completed the same download.
                temp_path.replace(path)
    return path


def _list_model_files(name: str, headers: dict[str, str], progress: Progress) -> tuple[str, dict[str, str]]:
    """Return the latest revision of model `name`, and each file's LFS SHA-256 or Git blob id."""
    from huggingface_hub import constants

    from wordscope.core.formats.transfer import fetch_json

    listing = fetch_json(f"{constants.ENDPOINT}/api/models/{name}?blobs=true", headers, progress)
    try:
        return listing["sha"], {
            file["rfilename"]: (file.get("lfs") or {}).get("sha256") or file.get("blobId") or ""
            for file in listing["siblings"]
        }
    except (KeyError, TypeError, AttributeError) as error:
        raise InputError("The server's list of the files of {name} is damaged.", name=name) from error


def _fetch_model(name: str, directory: Path, progress: Progress) -> None:
    """Download only the vocabulary and the weights file that holds the token embeddings."""
    from huggingface_hub import constants
    from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined,unused-ignore]

    from wordscope.core.formats import transfer
    from wordscope.core.formats.transformer import (
        EMBEDDING_TENSOR_PATTERN,
        STATIC_EMBEDDING_DIRECTORY,
        VOCABULARY_FILES,
    )

    headers = build_hf_headers()
    revision, all_checksums = _list_model_files(name, headers, progress)
    prefix = f"{STATIC_EMBEDDING_DIRECTORY}/"
    prefix = prefix if any(file.startswith(prefix) for file in all_checksums) else ""
    checksums = {
        file.removeprefix(prefix): checksum
        for file, checksum in all_checksums.items()
        if file.startswith(prefix)
    }

    def fetch_file(file: str) -> Path:
        path = directory / Path(file).name
        url = f"{constants.ENDPOINT}/{name}/resolve/{revision}/{quote(prefix + file)}"
        # A mirror of the hub may list no checksums.
        checksum = checksums[file] or transfer.fetch_etag_checksum(url, headers, progress)
        transfer.fetch_file(url, path, checksum, headers, progress)
        return path

    vocabulary_file = next((file for file in VOCABULARY_FILES if file in checksums), None)
    weight_files = [file for file in checksums if file.endswith(".safetensors") and "/" not in file]
    if not weight_files:
        raise InputError("{name} has no safetensors weights, so wordscope could not open it.", name=name)
    if not vocabulary_file:
        raise InputError(
            "{name} has no vocabulary ({files}), so wordscope could not open it.",
            name=name,
            files=", ".join(VOCABULARY_FILES),
        )
    directory.mkdir()
    if "model.safetensors" in weight_files:
        weight_files = ["model.safetensors"]
    elif _SHARD_INDEX_FILE in checksums:
        try:
            weight_map = json.loads(fetch_file(_SHARD_INDEX_FILE).read_bytes())["weight_map"]
        except (json.JSONDecodeError, KeyError) as error:
            raise InputError("{name} has a damaged {file}.", name=name, file=_SHARD_INDEX_FILE) from error
        shards = {shard for tensor, shard in weight_map.items() if EMBEDDING_TENSOR_PATTERN.search(tensor)}
        weight_files = [file for file in weight_files if file in shards] or weight_files
    for file in (vocabulary_file, *weight_files):
        fetch_file(file)
