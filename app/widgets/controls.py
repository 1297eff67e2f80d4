"""Input widgets that display the value of a `Binding` and write user input back to it."""

import copy
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, Self

from PySide6.QtCore import QPoint, QSignalBlocker, Qt, SignalInstance
from PySide6.QtWidgets import QCheckBox, QFormLayout, QPushButton, QSizePolicy, QSlider, QWidget

from wordscope.app.binding import Binding
from wordscope.app.i18n import tr
from wordscope.app.style.icons import load_icon
from wordscope.app.widgets.basics import (
    create_button,
    create_frame,
    create_label,
    create_row,
    format_tooltip,
    wrap_layout,
)
from wordscope.app.widgets.choosers import ChoiceBox, SegmentedControl
from wordscope.app.widgets.flow import FlowBar
from wordscope.app.widgets.spin_box import NumberSpinBox
from wordscope.app.widgets.word_edit import TextEdit
from wordscope.core.settings import Option

type Predicate = Callable[[], object] | None


def _show_popover(popover: QWidget, button: QWidget) -> None:
    popover.adjustSize()
    anchor = button.mapToGlobal(QPoint(0, button.height() + 4))
    screen_rect = button.screen().availableGeometry()
    max_x = min(button.window().geometry().right(), screen_rect.right()) - popover.width()
    popover.move(min(anchor.x(), max_x), min(anchor.y(), screen_rect.bottom() - popover.height()))
    popover.show()


class Controls:
    """Adds controls to `container`. Titles and tooltips must already be translated.

    A control with `visible_when` is shown only while that predicate is true.
    """

    def __init__(self, container: FlowBar | QFormLayout) -> None:
        self._container = container
        self._updaters: list[Callable[[], object]] = []
        self.widgets: dict[str, Any] = {}  # By binding or button name, including those in popovers.
        self.text_bindings: list[Binding[str]] = []

    def update_widgets(self) -> None:
        """Read every binding, option list and predicate into the widgets, without writing back."""
        for update_widget in self._updaters:
            update_widget()

    def add_widget(
        self,
        widget: QWidget,
        title: str = "",
        tooltip: str = "",
        *,
        is_expanding: bool = False,
        visible_when: Predicate = None,
    ) -> None:
        """Add an unbound `widget` after a label with `title`."""
        label = create_label(title, "muted")
        label.setToolTip(format_tooltip(tooltip))
        widget.setToolTip(label.toolTip())
        widget.setAccessibleName(widget.accessibleName() or title or tooltip)
        set_visible: Callable[[bool], None]
        if isinstance(self._container, FlowBar):
            item = wrap_layout(create_row(label, (widget, 1))) if title else widget
            width_policy = QSizePolicy.Policy.Expanding if is_expanding else QSizePolicy.Policy.Preferred
            item.setSizePolicy(width_policy, QSizePolicy.Policy.Fixed)
            self._container.add_widget(item)
            set_visible = item.setVisible
        else:
            self._container.addRow(label, widget)
            set_visible = partial(self._container.setRowVisible, widget)
        if visible_when:
            self._updaters.append(lambda: set_visible(bool(visible_when())))

    def _bind[T](
        self, binding: Binding[T], widget: QWidget, signal: SignalInstance, show_value: Callable[[T], object]
    ) -> None:
        def update_widget() -> None:
            with QSignalBlocker(widget):
                show_value(binding.get())

        self.widgets[binding.name] = widget
        signal.connect(lambda value: binding.set(value))
        self._updaters.append(update_widget)

    def _add_text_edit[Edit: TextEdit](
        self,
        edit: Edit,
        binding: Binding[str],
        title: str,
        tooltip: str,
        *,
        placeholder: str,
        is_primary: bool,
        visible_when: Predicate,
    ) -> Edit:
        edit.setPlaceholderText(placeholder)
        edit.setProperty("role", "main" if is_primary else "")
        self._bind(binding, edit, edit.textEdited, edit.set_text)
        self.text_bindings.append(binding)
        self.add_widget(edit, title, tooltip, is_expanding=edit.char_width > 20, visible_when=visible_when)
        return edit

    def add_text(
        self,
        binding: Binding[str],
        title: str,
        tooltip: str = "",
        *,
        placeholder: str = "",
        char_width: int = 11,
        is_primary: bool = False,
        visible_when: Predicate = None,
    ) -> TextEdit:
        """Add a text field, which expands to fill its line if `char_width` exceeds 20."""
        return self._add_text_edit(
            TextEdit(char_width),
            binding,
            title,
            tooltip,
            placeholder=placeholder,
            is_primary=is_primary,
            visible_when=visible_when,
        )

    def add_choice[T](
        self,
        binding: Binding[T],
        title: str,
        options: Mapping[T, str] | Callable[[], Mapping[T, str]],
        tooltip: str = "",
        *,
        visible_when: Predicate = None,
    ) -> ChoiceBox:
        """Add a drop-down list. `options` maps values to display texts; a callable is read at each update."""
        box = ChoiceBox({} if callable(options) else options)
        if callable(options):
            self._updaters.append(lambda: box.set_options(options()))
        self._bind(binding, box, box.value_selected, box.set_value)
        self.add_widget(box, title, tooltip, visible_when=visible_when)
        return box

    def add_segments[T](
        self,
        binding: Binding[T],
        title: str,
        options: Mapping[T, str],
        tooltip: str = "",
        *,
        visible_when: Predicate = None,
    ) -> SegmentedControl:
        """Add a row of mutually exclusive buttons, one for each of `options`."""
        control = SegmentedControl(options)
        control.setAccessibleName(title or ", ".join(options.values()))
        self._bind(binding, control, control.value_selected, control.set_value)
        self.add_widget(control, title, tooltip, visible_when=visible_when)
        return control

    def add_checkbox(
        self, binding: Binding[bool], title: str, tooltip: str = "", *, visible_when: Predicate = None
    ) -> QCheckBox:
        """Add a check box."""
        box = QCheckBox(title)
        box.setAccessibleName(title)
        box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._bind(binding, box, box.toggled, box.setChecked)
        self.add_widget(box, "", tooltip, visible_when=visible_when)
        return box

    def add_number[T: float | None](
        self,
        binding: Binding[T],
        title: str,
        minimum: float,
        maximum: float,
        tooltip: str = "",
        *,
        decimals: int = 0,
        step: float = 1,
        allow_auto: bool = False,
        visible_when: Predicate = None,
    ) -> NumberSpinBox:
        """Add a spin box, which writes an int if `decimals` is 0, and None for "auto"."""
        box = NumberSpinBox(minimum, maximum, decimals, step, allow_auto)
        self._bind(binding, box, box.number_changed, box.set_number)
        self.add_widget(box, title, tooltip, visible_when=visible_when)
        return box

    def add_slider(
        self,
        binding: Binding[int],
        title: str,
        minimum: int,
        maximum: int,
        tooltip: str = "",
        *,
        unit: str = "",
        visible_when: Predicate = None,
    ) -> QSlider:
        """Add a slider, followed by its value and `unit`."""
        slider = QSlider(Qt.Orientation.Horizontal)
        slider.setRange(minimum, maximum)
        slider.setAccessibleName(title)
        slider.setMinimumWidth(110)
        slider.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        label = create_label()

        def show_value(value: int) -> None:
            slider.setValue(value)
            label.setText(f"{slider.value()}{unit}")
            label.setMinimumWidth(label.fontMetrics().horizontalAdvance(f"{slider.maximum()}{unit}0"))

        self._bind(binding, slider, slider.valueChanged, show_value)
        row = wrap_layout(create_row((slider, 1), label))
        self.add_widget(row, title, tooltip, is_expanding=True, visible_when=visible_when)
        return slider

    def set_slider_maximum(self, slider: QSlider, maximum: int) -> None:
        """Change the maximum of `slider` without writing a clamped value to its binding."""
        with QSignalBlocker(slider):
            slider.setMaximum(maximum)

    def add_setting(
        self,
        binding: Binding[Any],
        option: Option,
        *,
        allow_auto: bool = False,
        visible_when: Predicate = None,
    ) -> QWidget:
        """Add the control that matches the declared `option`; `allow_auto` permits None."""
        title = tr(option.label)
        tooltip = tr(option.help)
        choices: dict[object, str] = {None: tr("auto")} if allow_auto else {}
        if option.choices:
            choices |= {value: tr(name) for value, name in option.choices.items()}
        elif option.value_type is not bool:
            is_fractional = option.value_type is float and option.maximum <= 10
            return self.add_number(
                binding,
                title,
                option.minimum,
                option.maximum,
                tooltip,
                decimals=6 if is_fractional else 0,
                step=0.01 if is_fractional else 1,
                allow_auto=allow_auto,
                visible_when=visible_when,
            )
        elif allow_auto:
            choices |= {True: tr("yes"), False: tr("no")}
        else:
            return self.add_checkbox(binding, title, tooltip, visible_when=visible_when)
        return self.add_choice(binding, title, choices, tooltip, visible_when=visible_when)

    def add_button(
        self,
        name: str,
        title: str,
        on_click: Callable[[], object],
        tooltip: str = "",
        *,
        is_primary: bool = False,
        visible_when: Predicate = None,
    ) -> QPushButton:
        """Add a push button, registered as `widgets[name]`."""
        self.widgets[name] = button = create_button(title, on_click, role="primary" if is_primary else "")
        button.setAccessibleName(title)
        self.add_widget(button, "", tooltip, visible_when=visible_when)
        return button

    def add_popover(self, title: str = "", *, visible_when: Predicate = None) -> Self:
        """Add a button that opens a popover, and return the controls that fill the popover."""
        form = QFormLayout()
        form.setContentsMargins(14, 12, 14, 12)
        popover = create_frame("popover")
        popover.setLayout(form)
        button: QPushButton = self.add_button(
            "more", title or tr("Options"), lambda: _show_popover(popover, button), visible_when=visible_when
        )
        button.setIcon(load_icon("options"))
        popover.setParent(button, Qt.WindowType.Popup)
        controls = copy.copy(self)
        controls._container = form
        controls._updaters = []
        self._updaters.append(controls.update_widgets)
        return controls
