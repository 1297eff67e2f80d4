"""Dictionary learning by approximate K-SVD with non-negative batch orthogonal matching pursuit."""

import numpy as np

from wordscope.core.kernels.jit import inline, kernel
from wordscope.core.messages import Message
from wordscope.core.progress import Progress
from wordscope.core.utils.arrays import Floats, Ints, compute_offsets, compute_row_norms, normalize_rows
from wordscope.core.utils.parallel import map_parallel, serial_blas, split_range

UNUSED = -1
_BLOCK_ROWS = 256


@inline
def _find_max_index(bits: Ints) -> int:
    """Return the index of the largest positive float, comparing `bits` because integer maxima vectorize."""
    maximum = np.int32(0)
    max_chunk_start = 0
    for start in range(0, len(bits), 128):
        chunk = bits[start : start + 128]
        chunk_maximum = np.int32(0)
        for index in range(len(chunk)):
            chunk_maximum = max(chunk_maximum, chunk[index])
        if chunk_maximum > maximum:
            maximum = chunk_maximum
            max_chunk_start = start
    for index in range(max_chunk_start, len(bits)):
        if bits[index] == maximum:
            return index
    return 0


@kernel
def _run_matching_pursuit(products: Floats, gram: Floats, atom_indices: Ints, weights: Floats) -> None:
    """Fill `atom_indices` and `weights` from `products`, shape (vectors, atoms), which is overwritten."""
    max_atoms = atom_indices.shape[1]
    # Row k holds every atom's product with the k-th selected atom, orthogonalized against the earlier ones.
    basis = np.empty((max_atoms, len(gram)), np.float32)
    projections = np.empty(max_atoms, np.float32)
    solution = np.empty(max_atoms, np.float32)
    product_bits = products.view(np.int32)
    for row in range(len(products)):
        correlations = products[row]
        support = atom_indices[row]
        for step in range(max_atoms):
            atom = _find_max_index(product_bits[row])
            squared_norm = np.float32(1)
            for earlier in range(step):
                squared_norm -= basis[earlier, atom] ** 2
            if correlations[atom] < 1e-4 or squared_norm < 1e-4:
                break
            scale = np.float32(1) / np.sqrt(squared_norm)
            basis_row = basis[step]
            gram_row = gram[atom]
            for column in range(len(basis_row)):
                basis_row[column] = gram_row[column] * scale
            for earlier in range(step):
                earlier_row = basis[earlier]
                overlap = basis[earlier, atom] * scale
                for column in range(len(basis_row)):
                    basis_row[column] -= overlap * earlier_row[column]
            projection = correlations[atom] * scale
            support[step] = atom
            projections[step] = projection
            min_weight = projection
            for index in range(step, -1, -1):  # Back substitution.
                remainder = projections[index]
                for later in range(index + 1, step + 1):
                    remainder -= basis[index, support[later]] * solution[later]
                solution[index] = remainder / basis[index, support[index]]
                min_weight = min(min_weight, solution[index])
            if min_weight <= 0:
                support[step] = UNUSED
                break
            for index in range(step + 1):
                weights[row, index] = solution[index]
            for column in range(len(basis_row)):
                correlations[column] -= projection * basis_row[column]


@kernel
def _update_atoms(
    atoms: Floats, residuals: Floats, weights: Floats, offsets: Ints, entries: Ints, max_atoms: int
) -> None:
    """Approximate K-SVD update: set each row of `atoms` to the normalized weighted sum of its residuals.

    `entries[offsets[i] : offsets[i + 1]]` are the indices in the flattened `weights` that use atom i.
    """
    dimensions = atoms.shape[1]
    weighted_sum = np.empty(dimensions, np.float32)
    for index in range(len(atoms)):
        atom = atoms[index]
        atom_entries = entries[offsets[index] : offsets[index + 1]]
        weighted_sum[:] = 0
        for entry in atom_entries:
            residual = residuals[entry // max_atoms]
            weight = weights[entry]
            for axis in range(dimensions):
                residual[axis] += weight * atom[axis]
                weighted_sum[axis] += weight * residual[axis]
        norm = np.sqrt((weighted_sum * weighted_sum).sum())
        if norm > 0:
            for axis in range(dimensions):
                atom[axis] = weighted_sum[axis] / norm
        for entry in atom_entries:
            residual = residuals[entry // max_atoms]
            weight = np.float32(0)
            for axis in range(dimensions):
                weight += residual[axis] * atom[axis]
            for axis in range(dimensions):
                residual[axis] -= weight * atom[axis]


def encode_vectors(
    vectors: Floats, atoms: Floats, max_atoms: int, progress: Progress | None = None
) -> tuple[Ints, Floats]:
    """Return indices into the unit `atoms`, padded with `UNUSED`, and weights, both (vectors, max_atoms)."""
    atom_indices = np.full((len(vectors), max_atoms), UNUSED, np.int32)
    weights = np.zeros(atom_indices.shape, np.float32)
    gram = atoms @ atoms.T

    def encode_block(block: slice) -> None:
        _run_matching_pursuit(vectors[block] @ atoms.T, gram, atom_indices[block], weights[block])

    map_parallel(encode_block, split_range(len(vectors), _BLOCK_ROWS), progress)
    return atom_indices, weights


def learn_atoms(
    vectors: Floats, atom_count: int, max_atoms: int, iteration_count: int, progress: Progress
) -> tuple[Floats, Ints]:
    """Return unit atoms that reconstruct each float32 vector from `max_atoms`, and their usage counts."""
    rng = np.random.default_rng(0)
    atoms = normalize_rows(rng.standard_normal((atom_count, vectors.shape[1]), np.float32))
    usage_counts = np.zeros(atom_count, np.int64)
    with serial_blas:
        for iteration in range(iteration_count):
            progress.report_step(Message("Learning senses"), iteration / iteration_count)
            # Sparsity 1 is k-means, which initializes the atoms at clusters instead of at single words.
            sparsity = 1 if iteration < iteration_count // 4 else max_atoms
            atom_indices, weights = encode_vectors(vectors, atoms, sparsity, progress)
            residuals = vectors.copy()
            for index in range(sparsity):
                residuals -= weights[:, index, None] * atoms[atom_indices[:, index]]
            entries = np.flatnonzero(atom_indices != UNUSED)
            entry_atoms = atom_indices.ravel()[entries]
            usage_counts = np.bincount(entry_atoms, minlength=atom_count)
            entries = entries[np.argsort(entry_atoms, kind="stable")]
            _update_atoms(atoms, residuals, weights.ravel(), compute_offsets(usage_counts), entries, sparsity)
            if iteration < iteration_count - 1:
                unused_atoms = np.flatnonzero(usage_counts == 0)
                worst_rows = np.argsort(-compute_row_norms(residuals), kind="stable")[: len(unused_atoms)]
                atoms[unused_atoms] = normalize_rows(vectors[worst_rows])
    return atoms, usage_counts
