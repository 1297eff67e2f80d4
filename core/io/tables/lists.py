"""The forms that a list of numbers takes in a cell."""

from typing import Any

# Around the values of a list: its brackets, and the constructor and keywords that NumPy and PyTorch print.
LIST_START_REGEX = r"(?:array\(|tensor\()?[\[({]+"
LIST_END_REGEX = r"[\])}]+(?:,\s+\w+=(?:\([\d, ]*\)|[^\s,()]+))*\)?"
SCALAR_START_REGEX = r"(?:np\.[a-z]+\d+|tensor)\("
LIST_DELIMITER_REGEX = rf"^\s*{LIST_START_REGEX}\s*|[\s,]*{LIST_END_REGEX}\s*$|{SCALAR_START_REGEX}|\)"


def unwrap_row_vectors(cells: Any) -> Any:
    """Return the Arrow array `cells` with matrices of shape (1, n), which models return, as flat lists."""
    is_nested = hasattr(cells.type, "value_field") and hasattr(cells.type.value_type, "value_field")
    if is_nested and (cells.value_lengths().fill_null(0).to_numpy() == 1).all():
        return cells.flatten()
    return cells
