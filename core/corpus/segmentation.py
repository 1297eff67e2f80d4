"""Chinese word segmentation of many chunks at once, mostly without the GIL."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from wordscope.core.corpus.tokenizer import normalize_text
from wordscope.core.progress import Progress
from wordscope.core.utils.parallel import split_range

_RUNS_PER_CALL = 2000  # rjieba holds the GIL while it creates the strings of one call.


def find_han_chunks(chunks: Any) -> Any:
    """Return whether each of the Arrow strings `chunks` contains a Han character."""
    return pc.match_substring_regex(chunks, r"\p{Han}")


def _segment_runs(runs: Any, progress: Progress) -> Any:
    """Return `runs` of Han characters with a space between words."""
    import rjieba

    segmented_runs: list[str] = []
    for batch in split_range(len(runs), _RUNS_PER_CALL):
        progress.raise_if_cancelled()
        text = normalize_text("\n".join(runs[batch].to_pylist()))
        segmented_runs += " ".join(rjieba.cut(text)).split("\n")
    return pa.array(segmented_runs, runs.type)


def segment_chunks(chunks: Any, progress: Progress) -> tuple[Any, Any]:
    """Split each of `chunks` into its Chinese words and the text between them.

    Return the offset of each chunk's first part, followed by the total, and the dictionary-encoded parts.
    """
    runs = pc.ascii_split_whitespace(pc.replace_substring_regex(chunks, r"\p{Han}+", r" \0 "))
    encoded_runs = runs.flatten().dictionary_encode()
    distinct_runs = encoded_runs.dictionary
    is_han = pc.match_substring_regex(distinct_runs, r"^\p{Han}")
    segmented = pc.replace_with_mask(
        distinct_runs, is_han, _segment_runs(distinct_runs.filter(is_han), progress)
    )
    parts = pc.ascii_split_whitespace(segmented.take(encoded_runs.indices))
    return parts.offsets.take(runs.offsets), parts.flatten().dictionary_encode()
