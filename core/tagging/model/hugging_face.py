"""Loading of a Hugging Face token classifier. Only this module imports PyTorch and transformers."""

import threading
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from wordscope.core.errors import InputError
from wordscope.core.messages import Message
from wordscope.core.progress import Progress
from wordscope.core.tagging.model.transformer import SubwordModel, TransformerPredictor
from wordscope.core.utils.arrays import Floats, Ints

_MAX_LENGTH = 512
_FILE_PATTERNS = ["*.json", "*.safetensors", "*.txt", "*.model", "*.codes"]


def is_transformers_installed() -> bool:
    """Return whether the `transformers` extra is installed, without importing it."""
    return all(map(find_spec, ("torch", "transformers")))


def _find_directory(name: str, allow_download: bool) -> Path:
    """Return the directory `name`, or the cached files of that hub model without pickles and code."""
    if Path(name).is_dir():
        return Path(name)
    from huggingface_hub import snapshot_download

    return Path(
        snapshot_download(
            name, allow_patterns=_FILE_PATTERNS, ignore_patterns="*/*", local_files_only=not allow_download
        )
    )


def _load_pretrained(name: str, allow_download: bool) -> tuple[Any, Any]:
    """Return the tokenizer and the model. Neither pickled weights nor the repository's code is loaded."""
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    options = {"local_files_only": True, "trust_remote_code": False}
    try:
        directory = _find_directory(name, allow_download)
        config = transformers.AutoConfig.from_pretrained(directory, **options)
        if not any(class_name.endswith("TokenClassification") for class_name in config.architectures or ()):
            raise InputError("{name} is not a token classification model.", name=name)
        if not any(directory.glob("*.safetensors")):
            raise InputError(
                "{name} has no safetensors weights. Pickled weights can run code, so they are not loaded.",
                name=name,
            )
        tokenizer = transformers.AutoTokenizer.from_pretrained(directory, add_prefix_space=True, **options)
        model = transformers.AutoModelForTokenClassification.from_pretrained(
            directory, config=config, use_safetensors=True, dtype="float32", **options
        )
    except InputError:
        raise
    except Exception as error:  # transformers and its backends have no common base class of errors.
        reason = str(error).strip().partition("\n")[0]
        raise InputError("Cannot load the model {name}: {reason}", name=name, reason=reason) from error
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise InputError("{name} has no tokenizer files. Save the tokenizer beside the model.", name=name)
    for tensor in (*model.parameters(), *model.buffers()):  # They may be views of a memory-mapped file.
        tensor.data = tensor.data.clone()
    return tokenizer, model.eval()


def load_transformer(name: str, allow_download: bool, progress: Progress) -> TransformerPredictor:
    """Load the model in the directory `name`, or with that hub name, or raise `InputError`."""
    if not is_transformers_installed():
        raise InputError(
            "{name} names a Hugging Face model, which needs PyTorch and transformers. "
            'Install them with: pip install "wordscope[transformers]"',
            name=name,
        )
    progress.report_step(Message("Opening {name}", name=name), 0)
    import torch

    tokenizer, model = _load_pretrained(name, allow_download)
    progress.raise_if_cancelled()
    tokenizer_lock = threading.Lock()  # A call changes the tokenizer's truncation and padding state.

    def encode_words(words: list[str]) -> list[list[int]]:
        with tokenizer_lock:
            encoding = tokenizer(
                [[word] for word in words],
                is_split_into_words=True,
                add_special_tokens=False,
                split_special_tokens=True,
            )
        return list(encoding["input_ids"])

    def compute_logits(ids: Ints, attention_mask: Ints) -> Floats:
        with torch.inference_mode():
            output = model(input_ids=torch.from_numpy(ids), attention_mask=torch.from_numpy(attention_mask))
        return np.asarray(output.logits.numpy())

    sample = tokenizer("a", return_special_tokens_mask=True)
    word_positions = np.flatnonzero(np.equal(sample["special_tokens_mask"], 0))
    unknown_id = tokenizer.unk_token_id or 0
    subword_model = SubwordModel(
        labels=tuple(label for _, label in sorted(model.config.id2label.items())),
        encode_words=encode_words,
        compute_logits=compute_logits,
        prefix_ids=tuple(sample["input_ids"][: word_positions[0]]),
        suffix_ids=tuple(sample["input_ids"][word_positions[-1] + 1 :]),
        mask_id=unknown_id if tokenizer.mask_token_id is None else tokenizer.mask_token_id,
        unknown_id=unknown_id,
        padding_id=tokenizer.pad_token_id or 0,
        max_length=min(
            tokenizer.model_max_length,
            getattr(model.config, "max_position_embeddings", _MAX_LENGTH),
            _MAX_LENGTH,
        ),
    )
    if subword_model.labels[0] == "LABEL_0":
        raise InputError(
            "{name} has no tag names. Set id2label in its config.json to tags such as O and B-PER.", name=name
        )
    return TransformerPredictor(name, subword_model)
