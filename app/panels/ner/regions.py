"""Windows in two dimensions, with the decision regions of a linear and a neural classifier fitted there."""

from dataclasses import dataclass

from wordscope.app.i18n import tr
from wordscope.app.model.intents import InspectToken
from wordscope.app.model.library import Asset
from wordscope.app.model.states.ner import Projection, RegionsState
from wordscope.app.model.view import View
from wordscope.app.panels.ner.shared.predictors import WindowTaggerPanel, get_window_tagger
from wordscope.app.panels.ner.shared.tags import get_tag_color
from wordscope.app.plots.drawing import Drawing, Points, Regions
from wordscope.app.plots.plot import Plot
from wordscope.app.widgets.cards import split_horizontally, split_vertically
from wordscope.core.messages import Message
from wordscope.core.progress import Progress
from wordscope.core.tagging.inspection.regions import DecisionRegions, compute_decision_regions


@dataclass(frozen=True, eq=False)
class _RegionsResult:
    regions: DecisionRegions
    words: list[str]  # The center word of each point.


def _fit_regions(tagger: Asset, dataset: Asset, projection: str, progress: Progress) -> _RegionsResult:
    regions = compute_decision_regions(tagger.value, dataset.value, projection, progress)
    sentences = dataset.value.sentences
    word_ids = sentences.token_ids[regions.token_indices].tolist()
    return _RegionsResult(regions, [sentences.words[word_id] for word_id in word_ids])


class RegionsPanel(WindowTaggerPanel[RegionsState]):
    def build_ui(self) -> None:
        controls = self.controls
        controls.add_asset_choice(self.workspace.bind_view(View.labelled), tr("Sentences"), "labelled")
        tooltip = tr("The tagger whose vectors and radius define the windows.")
        controls.add_asset_choice(self.workspace.bind_view(View.tagger), tr("Windows of"), "tagger", tooltip)
        projections: dict[Projection, str] = {
            "classes": tr("Discriminant projection"),
            "variance": tr("Principal components"),
        }
        controls.add_segments(
            self.bind_state(RegionsState.projection),
            "",
            projections,
            tr("The plane to project the windows on. The discriminant projection uses their gold tags."),
        )
        controls.add_checkbox(self.bind_state(RegionsState.show_labels), tr("Words"))
        self.linear_plot = Plot(show_ticks=False)
        self.neural_plot = Plot(show_ticks=False)
        self._linear_card = self.create_card(self.linear_plot)
        self._neural_card = self.create_card(self.neural_plot)
        cards = (self._linear_card, 1), (self._neural_card, 1)
        self.card_grid.arrange_cards(split_horizontally(*cards), split_vertically(*cards))
        for plot in (self.linear_plot, self.neural_plot):
            plot.zoom_changed.connect(self.bind_state(RegionsState.zoom).set)
            plot.item_clicked.connect(self._on_point_clicked)
        self._regions_task = self.create_task(Message("Fitting classifiers to the projection"), _fit_regions)

    def refresh_view(self) -> None:
        state = self.state
        tagger = get_window_tagger(self.workspace)
        if result := self._regions_task.request(
            tagger, self.workspace.get_asset("labelled"), state.projection
        ):
            self.draw_if_changed(self._draw_regions, result, state.show_labels)
        for plot in (self.linear_plot, self.neural_plot):
            plot.set_zoom(state.zoom)

    def _draw_regions(self, result: _RegionsResult, show_labels: bool) -> None:
        regions = result.regions
        types = regions.classes[1:] if regions.classes[0] == "O" else regions.classes
        colors = [get_tag_color(name, types) for name in regions.classes]
        points = Points(
            regions.points,
            result.words,
            colors,
            regions.labels,
            show_labels=show_labels,
            has_links=False,
            radius=2.6,
        )
        left, bottom, right, top = regions.bounds
        subtitle = tr("on the points it was fitted to")
        self._linear_card.set_title(
            tr("Linear: accuracy {accuracy:.0%}", accuracy=regions.linear.accuracy),
            subtitle,
            hint=tr("Click a window to inspect it."),
        )
        self._neural_card.set_title(
            tr("Neural: accuracy {accuracy:.0%}", accuracy=regions.neural.accuracy),
            subtitle,
            hint=tr("Click a window to inspect it."),
        )
        for plot, classifier in ((self.linear_plot, regions.linear), (self.neural_plot, regions.neural)):
            drawing = Drawing(
                points,
                regions=Regions(classifier.grid, colors, (left, right, bottom, top)),
                legend=list(zip(regions.classes, colors, strict=True)),
                x_title=tr("Not the tagger's own boundaries"),
            )
            plot.show_drawing(drawing)
        self.set_formula(
            r"z = W v + b \qquad z = W_2 \max(0, W_1 v + b_1) + b_2",
            tr(
                "Linear and neural. v holds the two coordinates of one of {count:,} windows.",
                count=len(result.words),
            ),
        )

    def _on_point_clicked(self, index: int) -> None:
        if result := self._regions_task.result:
            self.workspace.open_panel(InspectToken(int(result.regions.token_indices[index])))
