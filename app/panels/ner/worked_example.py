"""The worked example of a window classifier: nine weights, a bias, the logit and the sigmoid."""

from functools import partial
from itertools import count

from PySide6.QtWidgets import QFormLayout

from wordscope.app.binding import Binding
from wordscope.app.i18n import tr
from wordscope.app.model.states.ner import WindowExampleState
from wordscope.app.panels.base.panel import Panel
from wordscope.app.panels.ner.shared.tags import create_waterfall_bars, format_position
from wordscope.app.panels.ner.shared.waterfall import WaterfallChart
from wordscope.app.plots.drawing import Drawing, Line, Marker
from wordscope.app.plots.figure import format_decimal, format_signed
from wordscope.app.plots.plot import Plot
from wordscope.app.widgets.basics import create_label, create_row, wrap_layout
from wordscope.app.widgets.cards import split_horizontally, split_vertically
from wordscope.app.widgets.controls import Controls
from wordscope.app.widgets.formula import format_operand
from wordscope.core.tagging.inspection.worked_example import (
    BIAS,
    VECTORS,
    WEIGHTS,
    explain_example_window,
    sample_sigmoid,
)

_MAX_WEIGHT = 9.99


class WindowExamplePanel(Panel[WindowExampleState]):
    def build_ui(self) -> None:
        self.controls.add_checkbox(
            self.bind_state(WindowExampleState.is_location),
            tr("The gold tag is LOC"),
            tr("The loss is −log p(gold tag)."),
        )
        self.controls.add_button(
            "reset", tr("Reset the weights"), lambda: self.update_state(weights=WEIGHTS, bias=BIAS)
        )
        self._form_controls: list[Controls] = []
        self._words = tr("in Paris are").split()
        indices = count()
        forms = []
        for position, (word, vector) in enumerate(zip(self._words, VECTORS.values(), strict=True)):
            fields = [(f"{value} ×", self._bind_weight(next(indices))) for value in vector]
            forms.append(self._create_form(f"{word}  ({format_position(position, 1)})", fields))
        forms.append(self._create_form(tr("Bias"), [("+", self.bind_state(WindowExampleState.bias))]))
        weight_card = self.create_card(
            wrap_layout(create_row(*((form, 1) for form in forms), margin=4, spacing=12)),
            tr("Is “Paris” a location?"),
            tr("Each input is multiplied by a weight."),
            hint=tr("Change the weights."),
            key="weights",
        )
        weight_card.figure.setProperty("min_height", 164)
        self.waterfall_chart = WaterfallChart(max_row_height=64)
        self.sigmoid_plot = Plot()
        self._logit_card = self.create_card(self.waterfall_chart)
        self._sigmoid_card = self.create_card(self.sigmoid_plot)
        self.card_grid.arrange_cards(
            split_vertically(
                (weight_card, 3), (split_horizontally((self._logit_card, 1), (self._sigmoid_card, 1)), 7)
            ),
            split_vertically((weight_card, 4), (self._logit_card, 3), (self._sigmoid_card, 4)),
        )

    def _create_form(self, heading: str, fields: list[tuple[str, Binding[float]]]) -> QFormLayout:
        form = QFormLayout()
        form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.FieldsStayAtSizeHint)
        form.addRow(create_label(heading, "title"))
        controls = Controls(form)
        controls.widgets = self.controls.widgets
        for title, binding in fields:
            spin_box = controls.add_number(binding, title, -_MAX_WEIGHT, _MAX_WEIGHT, decimals=2, step=0.1)
            for widget in (spin_box, form.labelForField(spin_box)):
                widget.setProperty("role", "main")
            spin_box.setAccessibleName(f"{heading} {binding.name}")
        self._form_controls.append(controls)
        return form

    @property
    def _weights(self) -> tuple[float, ...]:
        return self.state.weights if len(self.state.weights) == len(WEIGHTS) else WEIGHTS

    def _bind_weight(self, index: int) -> Binding[float]:
        return Binding(f"w{index + 1}", lambda: self._weights[index], partial(self._set_weight, index))

    def _set_weight(self, index: int, value: float) -> None:
        self.update_state(weights=(*self._weights[:index], value, *self._weights[index + 1 :]))

    def refresh_view(self) -> None:
        for controls in self._form_controls:
            controls.update_widgets()
        self.draw_if_changed(self._draw_example, self._weights, self.state.bias, self.state.is_location)

    def _draw_example(self, weights: tuple[float, ...], bias: float, is_location: bool) -> None:
        explanation = explain_example_window(weights, bias)
        decomposition = explanation.decompose_logit(1)
        logit = decomposition.total
        probability = float(explanation.probabilities[1])
        loss = explanation.compute_loss(int(is_location))
        self._logit_card.set_title(
            tr("Logit {logit}", logit=format_decimal(logit, 2)), tr("the bias, then each word's contribution")
        )
        bars = create_waterfall_bars(decomposition, self._words, tr("bias"), tr("logit"))
        self.waterfall_chart.show_bars(bars, is_waterfall=True)
        self._sigmoid_card.set_title(
            f"p(LOC) = {format_decimal(probability)}", tr("loss {loss}", loss=format_decimal(loss))
        )
        max_logit = max(6, 1.2 * abs(logit))
        point = logit, probability
        guide = Line([point, (logit, 0)], "muted", 1, is_dashed=True)
        drawing = Drawing(
            markers=[Marker(point, f"σ({format_signed(logit)}) = {format_decimal(probability)}", "positive")],
            lines=[guide, Line(sample_sigmoid(max_logit), width=2.5)],
            x_title=tr("logit"),
            y_title=tr("probability"),
        )
        self.sigmoid_plot.show_drawing(drawing)
        terms = " + ".join(
            format_operand(term, 2) for term in (*decomposition.contributions, decomposition.baseline)
        )
        gold_probability = "p" if is_location else "(1 - p)"
        self.set_formula(
            rf"z = W \cdot x + b = {terms} = {logit:.2f}, \quad p = \frac{{1}}{{1 + e^{{-z}}}} = "
            rf"{format_operand(probability)}, \quad -\log {gold_probability} = {format_operand(loss)}"
        )
