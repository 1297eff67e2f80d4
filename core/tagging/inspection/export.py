"""Export of predictions as CoNLL columns or CSV, both of which `read_labelled` reads."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from wordscope.core.io.atomic import open_atomic
from wordscope.core.io.streams import PathLike
from wordscope.core.io.tables import save_csv
from wordscope.core.messages import Message
from wordscope.core.progress import Progress
from wordscope.core.tagging.data.saving import sanitize_cell
from wordscope.core.tagging.model.evaluation import ErrorAnalysis
from wordscope.core.tagging.model.predictor import TaggedText
from wordscope.core.utils import parallel

_BLOCK_SIZE = 20_000


def save_predictions(
    path: PathLike, result: ErrorAnalysis | TaggedText, progress: Progress | None = None
) -> None:
    """Write one row per token: its text, its gold tag if `result` has one, and its predicted tag.

    A `path` with the suffix .csv also gets sentence numbers and confidence; any other is written as CoNLL.
    """
    progress = progress or Progress()
    sentences = result.sentences
    confidence = result.confidence
    if isinstance(result, ErrorAnalysis):
        tag_columns = {"gold": result.gold, "predicted": result.predicted}
    else:
        tag_columns = {"tag": result.tags}

    def iter_blocks() -> Iterator[tuple[slice, list[list[str]]]]:
        for block in parallel.split_range(len(sentences.token_ids), _BLOCK_SIZE):
            progress.report_step(Message("Saving"), block.start / len(sentences.token_ids))
            yield (
                block,
                [sentences.get_tokens(block), *(tags.get_names(block) for tags in tag_columns.values())],
            )

    def iter_csv_rows() -> Iterator[Sequence[object]]:
        sentence_numbers = np.cumsum(sentences.is_sentence_start)
        for block, columns in iter_blocks():
            if confidence is not None:
                values = confidence[block].astype(float).round(4).astype(object)
                columns.append(np.where(np.isnan(confidence[block]), "", values).tolist())
            yield from zip(sentence_numbers[block].tolist(), *columns, strict=True)

    if Path(path).suffix.lower() == ".csv":
        header = ["sentence", "token", *tag_columns]
        save_csv(path, header if confidence is None else [*header, "confidence"], iter_csv_rows())
        return
    terminators = np.where(np.roll(sentences.is_sentence_start, -1), "\n\n", "\n")
    with open_atomic(path) as file:
        for block, columns in iter_blocks():
            lines = zip(zip(*columns, strict=True), terminators[block].tolist(), strict=True)
            file.write("".join("\t".join(map(sanitize_cell, row)) + end for row, end in lines).encode())
