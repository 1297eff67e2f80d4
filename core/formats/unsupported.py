"""Formats that are detected but never loaded. The error explains how to export their vectors."""

import re

from wordscope.core.embedding.embedding import Embedding
from wordscope.core.errors import InputError
from wordscope.core.formats.base import Format, LoadOptions

# The magic number or, in early releases, six small int32 hyperparameters, the loss id and the model id.
_FASTTEXT_PATTERN = re.compile(rb"\xba\x16\x4f\x2f|(?:..\0\0){6}[\1-\4]\0\0\0[\1-\3]\0\0\0", re.DOTALL)
_PICKLE_PATTERN = re.compile(
    rb"\x80[\x02-\x05]|c(?:copy_reg|__builtin__|(?:gensim|numpy)\.[\w.]+)\n\w+\n|\(dp\d|PK\x03\x04.{26}[^\0]{0,200}data\.pkl",
    re.DOTALL,
)


def _reject_pickle(options: LoadOptions) -> Embedding:
    name = options.path.name
    if options.path.suffix.lower() in (".pt", ".pth", ".ckpt") or name.startswith("pytorch_model"):
        code = f'numpy.save("vectors.npy", torch.load({name!r}, weights_only=True)[TABLE].float().numpy())'
    else:
        code = (
            f'm = gensim.utils.SaveLoad.load({name!r}); getattr(m, "wv", m).save_word2vec_format("out.vec")'
        )
    raise InputError(
        "{name} is a Python pickle, which can run any code, so wordscope never loads it. "
        "If you trust it, export the vectors in Python:\n{code}",
        name=name,
        code=code,
    )


def _reject_fasttext(options: LoadOptions) -> Embedding:
    raise InputError(
        "{name} is a fastText model, not a table of word vectors. "
        "Open {stem}.vec, which fastText publishes and writes beside it.",
        name=options.path.name,
        stem=options.path.name.split(".bin")[0],
    )


PICKLE = Format("pickle", lambda path, head, suffix: bool(_PICKLE_PATTERN.match(head)), _reject_pickle)
FASTTEXT = Format(
    "fastText", lambda path, head, suffix: bool(_FASTTEXT_PATTERN.match(head)), _reject_fasttext
)
