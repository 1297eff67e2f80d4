"""The token embedding matrix of a Hugging Face model directory, read without PyTorch."""

import json
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from wordscope.core.embedding.embedding import Embedding
from wordscope.core.errors import ChoiceError, InputError, quote_text
from wordscope.core.formats.base import Format, LoadOptions, compute_block_size
from wordscope.core.formats.builder import EmbeddingBuilder
from wordscope.core.formats.unsupported import PICKLE
from wordscope.core.formats.word_lists import sort_words_by_id
from wordscope.core.io.dataset_directories import is_dataset_directory
from wordscope.core.io.streams import read_text
from wordscope.core.messages import Message
from wordscope.core.tokens import decode_vocabulary
from wordscope.core.utils.arrays import Floats
from wordscope.core.utils.parallel import split_range

VOCABULARY_FILES = ("tokenizer.json", "vocab.txt", "vocab.json")
STATIC_EMBEDDING_DIRECTORY = "0_StaticEmbedding"  # Where sentence-transformers stores a static model.
_MIN_COVERED_FRACTION = 0.5  # A tensor with fewer rows per token is not the token table.
EMBEDDING_TENSOR_PATTERN = re.compile(
    r"(^|\.)(word_embeddings|wte|embed_tokens|embed_in|tok_embeddings|token_embedding|shared|embeddings?)(\.weight)?$"
)


def _read_vocabulary(directory: Path) -> tuple[list[str], str]:
    """Return the tokens in id order, and the text of tokenizer.json if there is one."""
    path = next((directory / name for name in VOCABULARY_FILES if (directory / name).exists()), None)
    if path is None:
        files = ", ".join(VOCABULARY_FILES)
        raise InputError(
            "{name} has no vocabulary: none of {files} is there.", name=directory.name, files=files
        )
    text = read_text(path)
    if path.suffix == ".txt":
        return text.removesuffix("\n").split("\n"), ""
    try:
        data = json.loads(text)
        if path.name == "vocab.json":
            return sort_words_by_id(data), ""
        words = sort_words_by_id(data["model"]["vocab"])
        added_tokens = sorted((token["id"], token["content"]) for token in data.get("added_tokens", ()))
        return words + [content for token_id, content in added_tokens if token_id >= len(words)], text
    except (ValueError, KeyError, TypeError) as error:
        reason = error.message if isinstance(error, InputError) else str(error)
        raise InputError(
            "Cannot read the vocabulary in {name}: {reason}.", name=path.name, reason=reason
        ) from error


def _count_covered_tokens(key: str, row_count: int, tokens: list[str], options: LoadOptions) -> int:
    """Return how many of `tokens` have a row. A table may be padded, or lack tokens that were added later."""
    if row_count >= len(tokens):
        return len(tokens)
    problem = Message(
        "{name} has {row_count:,} rows, but its tokenizer has {token_count:,} tokens.",
        name=key,
        row_count=row_count,
        token_count=len(tokens),
    )
    if row_count < _MIN_COVERED_FRACTION * len(tokens):
        raise InputError(problem)
    token = quote_text(tokens[row_count])
    options.progress.report_warning(
        Message("{problem} The tokens from {token} on are left out.", problem=problem, token=token)
    )
    return row_count


def _read_rows(tensors: dict[str, Any], key: str, block: slice) -> Floats:
    """Return the vectors of the tokens in `block`, applying model2vec's mapping and weights if present."""
    is_model2vec = key == "embeddings"
    if is_model2vec and "mapping" in tensors:
        mapping = tensors["mapping"][block]
        table = tensors[key][:]
        if not 0 <= mapping.min() <= mapping.max() < len(table):
            raise InputError("The tensor “mapping” refers to rows that “embeddings” does not have.")
        vectors: Floats = table[mapping].astype(np.float32)
    else:
        vectors = tensors[key][block].astype(np.float32)
    if is_model2vec and "weights" in tensors:
        vectors *= tensors["weights"][block].astype(np.float32)[:, None]
    return vectors


def _read_model(options: LoadOptions) -> Embedding:
    from safetensors import SafetensorError, safe_open

    directory = options.path if options.path.is_dir() else options.path.parent
    name = directory.name
    if options.path.is_dir() and (directory / STATIC_EMBEDDING_DIRECTORY).is_dir():
        directory /= STATIC_EMBEDDING_DIRECTORY
    paths = sorted(directory.glob("*.safetensors")) if options.path.is_dir() else [options.path]
    if not paths and (directory / "pytorch_model.bin").exists():
        return PICKLE.read(LoadOptions(directory / "pytorch_model.bin"))
    if not paths:
        raise InputError(
            "{name} is a directory without a .safetensors model. Choose a file of vectors.", name=name
        )
    tokens, tokenizer_json = _read_vocabulary(directory)
    try:
        files: list[Any] = [safe_open(path, "numpy") for path in paths]  # type: ignore[no-untyped-call,unused-ignore]
        tensors = {key: file.get_slice(key) for file in files for key in file.keys()}  # noqa: SIM118
        matrix_keys: list[str] = [key for key, tensor in tensors.items() if len(tensor.get_shape()) == 2]
        if not matrix_keys:
            raise InputError("The model in {name} holds no matrix.", name=name)
        default_key = next(filter(EMBEDDING_TENSOR_PATTERN.search, matrix_keys), None)
        key = options.member if options.member in matrix_keys else default_key
        if key is None:
            question = Message("No tensor in {name} has a known name for token embeddings.", name=name)
            raise ChoiceError(question, "member", matrix_keys)
        tensor = tensors[key]
        if tensor.get_dtype() == "BF16":
            import ml_dtypes  # noqa: F401  Registers bfloat16 with numpy, and is slow to import.
        row_count, dimensions = tensor.get_shape()
        if key == "embeddings" and "mapping" in tensors:
            row_count = tensors["mapping"].get_shape()[0]
        token_count = _count_covered_tokens(key, row_count, tokens, options)
        builder = EmbeddingBuilder(options, dimensions)
        for block in split_range(
            min(token_count, options.limit or row_count), compute_block_size(dimensions)
        ):
            builder.add_block(tokens[block], _read_rows(tensors, key, block), block.stop / token_count)
    except SafetensorError as error:
        raise InputError(
            "The model in {name} is damaged or truncated: {error}", name=name, error=str(error)
        ) from error
    embedding = builder.build_embedding()
    return replace(embedding, vocabulary=decode_vocabulary(embedding.vocabulary, tokenizer_json))


FORMAT = Format(
    "Hugging Face",
    lambda path, head, suffix: (path.is_dir() and not is_dataset_directory(path)) or suffix == ".safetensors",
    _read_model,
    requires_uncompressed=True,
)
