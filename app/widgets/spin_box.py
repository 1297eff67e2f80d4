"""A spin box for integers or floats, with an optional "auto" entry."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDoubleSpinBox

from wordscope.app.i18n import tr


class NumberSpinBox(QDoubleSpinBox):
    """Shows no trailing zeros. With `allow_auto`, one step below `minimum` represents None."""

    number_changed = Signal(object)  # An int if `decimals` is 0, a float, or None.

    def __init__(self, minimum: float, maximum: float, decimals: int, step: float, allow_auto: bool) -> None:
        super().__init__()
        self._min_number = minimum
        self.setDecimals(decimals)
        self.setSingleStep(step)
        self.setRange(minimum - step if allow_auto else minimum, maximum)
        self.setSpecialValueText(tr("auto") if allow_auto else "")
        self.setKeyboardTracking(False)
        self.valueChanged.connect(self._on_value_changed)

    def set_number(self, number: float | None) -> None:
        """Show `number`. An unchanged value does not interrupt editing."""
        value = self.minimum() if number is None else number
        if value != self.value():
            self.setValue(value)

    def _on_value_changed(self, value: float) -> None:
        number = value if self.decimals() else int(value)
        self.number_changed.emit(None if value < self._min_number else number)

    def textFromValue(self, value: float) -> str:
        text = f"{value:.{self.decimals()}f}"
        if "." in text:
            text = text.rstrip("0").rstrip(".")
        return text.replace(".", self.locale().decimalPoint())
