"""`Counts`: a sparse matrix with a row for each word, and its stored form."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from wordscope.core.counts.marginals import Marginals
from wordscope.core.io.container import Contents, encode_json_array
from wordscope.core.io.schema import StoredStruct
from wordscope.core.utils.arrays import Array, Floats, Ints, Sparse, compute_offsets
from wordscope.core.utils.caching import shared_property
from wordscope.core.vocabulary import Vocabulary


def build_csr_matrix(offsets: Ints, columns: Ints, values: Floats, column_count: int) -> Sparse:
    """Return a CSR array that shares the memory of `columns` and `values`."""
    from scipy.sparse import csr_array

    # With int64 offsets, scipy would copy `columns` to int64 too.
    offsets = offsets.astype(np.int32) if offsets[-1] < 2**31 else offsets
    return csr_array((values, columns, offsets), shape=(len(offsets) - 1, column_count))


class CountsMetadata(StoredStruct, frozen=True):
    """The schema of `meta.counts` in a .wsv file."""

    window: int
    weighting: str


@dataclass(frozen=True, eq=False)
class Counts:
    """Symmetric word-word counts, or word-document counts if `documents` is given.

    `marginals` are the sums over the whole text, including the words outside `vocabulary`. They are None if
    the file of the counts did not store them, or after a reweighting step that does not preserve them.
    """

    vocabulary: Vocabulary
    _load_matrix: Callable[[], Sparse]  # Stored counts are decoded on the first access to `matrix`.
    window: int = 0
    weighting: str = "flat"
    documents: Vocabulary | None = None
    marginals: Marginals | None = None

    @shared_property
    def matrix(self) -> Sparse:
        """The CSR array of shape (len(words), len(contexts))."""
        return self._load_matrix()

    @property
    def nbytes(self) -> int:
        return int(self.matrix.data.nbytes + self.matrix.indices.nbytes)

    @property
    def words(self) -> list[str]:
        return self.vocabulary.words

    @property
    def contexts(self) -> Vocabulary:
        """The labels of the columns."""
        return self.documents or self.vocabulary

    def get_dense_block(self, rows: Sequence[int] | Ints, columns: Sequence[int] | Ints) -> Floats:
        """Return the submatrix of shape (len(rows), len(columns))."""
        return np.asarray(self.matrix[np.asarray(rows, np.int64)][:, np.asarray(columns, np.int64)].toarray())

    def pack(self) -> tuple[CountsMetadata, dict[str, Array]]:
        """Return the metadata and the upper triangle, with delta-encoded columns that compress well."""
        matrix = self.matrix if self.matrix.has_sorted_indices else self.matrix.sorted_indices()
        column_dtype = np.uint16 if len(self.words) <= 1 << 16 else np.uint32
        spans = [
            slice(start + matrix.indices[start:stop].searchsorted(np.int32(row)), stop)
            for row, (start, stop) in enumerate(pairwise(matrix.indptr.tolist()))
        ]
        columns = np.concatenate([matrix.indices[span].astype(column_dtype) for span in spans])
        arrays = {
            "words": encode_json_array(self.words),
            "offsets": compute_offsets(np.array([span.stop - span.start for span in spans])),
            "steps": np.diff(columns, prepend=column_dtype(0)),
            "values": np.concatenate([matrix.data[span] for span in spans]),
        }
        if self.marginals:
            arrays["sums"] = self.marginals.row_sums
            arrays["totals"] = np.array([self.marginals.total, self.marginals.smoothed_total])
        return CountsMetadata(self.window, self.weighting), arrays

    @classmethod
    def unpack(cls, contents: Contents, metadata: CountsMetadata) -> Counts:
        """Return the counts that `pack` stored."""
        vocabulary = Vocabulary(contents.decode_json("words", list[str]))

        def load_matrix() -> Sparse:
            from scipy.sparse import diags_array

            offsets, deltas, values = map(contents.get_array, ("offsets", "steps", "values"))
            columns = np.cumsum(deltas, dtype=deltas.dtype).astype(np.int32)
            upper = build_csr_matrix(offsets, columns, values, len(vocabulary))
            upper.check_format()
            return upper + (upper - diags_array(upper.diagonal(), format="csr")).T.tocsr()

        marginals = None
        if (sums := contents.get_optional_array("sums")) is not None:
            sums = np.array(sums, float).reshape(len(vocabulary))
            total, smoothed_total = contents.get_array("totals").tolist()
            marginals = Marginals(sums, sums, total, smoothed_total)
        return cls(vocabulary, load_matrix, metadata.window, metadata.weighting, marginals=marginals)
