"""Key sequences, and their names as the platform writes them: Ctrl+S, or ⌘S on macOS."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence

StandardKey = QKeySequence.StandardKey
# A standard key, sequences in Qt's portable text separated by "; ", or both. Portable Ctrl is ⌘ on macOS.
type Shortcuts = StandardKey | str | tuple[StandardKey, str]


def list_key_sequences(shortcuts: Shortcuts) -> list[QKeySequence]:
    """Return the distinct sequences of `shortcuts` on this platform, the preferred one first."""
    if isinstance(shortcuts, tuple):
        sequences = [sequence for part in shortcuts for sequence in list_key_sequences(part)]
        return list({sequence.toString(): sequence for sequence in sequences}.values())
    if isinstance(shortcuts, str):
        return QKeySequence.listFromString(shortcuts) if shortcuts else []
    # Windows binds Back to Backspace, which the map uses to leave a subset.
    sequences = QKeySequence.keyBindings(shortcuts)
    return [sequence for sequence in sequences if not sequence.toString().endswith("Backspace")]


def format_key_sequence(sequence: QKeySequence | StandardKey | str) -> str:
    return QKeySequence(sequence).toString(QKeySequence.SequenceFormat.NativeText)


def format_modifier(modifier: Qt.KeyboardModifier) -> str:
    return format_key_sequence(QKeySequence(modifier | Qt.Key.Key_A)).removesuffix("A").removesuffix("+")
