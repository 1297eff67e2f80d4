"""The base class of the panels that show either the vectors' stored counts or those of a corpus."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from wordscope.app.binding import Binding
from wordscope.app.i18n import tr
from wordscope.app.model.record import get_field_name
from wordscope.app.model.states.counts import CountsState
from wordscope.app.model.workspace import MissingAssetError
from wordscope.app.panels.base.panel import Actions, Panel, format_word_list
from wordscope.app.panels.counts.shared.compute import (
    CountsSource,
    ReweightedCounts,
    count_corpus,
    find_rare_rows,
    load_corpus,
    load_stored_counts,
)
from wordscope.app.widgets.controls import Controls
from wordscope.core.counts.counting import MAX_WINDOW, WEIGHTINGS
from wordscope.core.counts.reweighting import ReweightingOptions
from wordscope.core.errors import UnknownWordError
from wordscope.core.messages import Message
from wordscope.core.vocabulary import Vocabulary


def add_window_controls(
    controls: Controls,
    bind_field: Callable[[Any], Binding[Any]],
    visible_when: Callable[[], object] | None = None,
) -> None:
    """Add controls for the fields of `CountsState`, with the bindings that `bind_field` returns."""
    tooltip = tr("The number of context words on each side. Only a corpus can be recounted.")
    controls.add_number(
        bind_field(CountsState.window), tr("Window"), 1, MAX_WINDOW, tooltip, visible_when=visible_when
    )
    weightings = {name: tr(title) for name, title in WEIGHTINGS.items()}
    tooltip = tr("Distance weighting: how much more the nearer context words count.")
    controls.add_choice(bind_field(CountsState.weighting), "", weightings, tooltip, visible_when=visible_when)


def add_measure_control(controls: Controls, binding: Binding[Any]) -> None:
    measures = {"counts": tr("Counts"), "log": tr("Log"), "ppmi": "PPMI"}
    tooltip = tr("Raw counts, log(1 + count), or positive pointwise mutual information (PPMI).")
    controls.add_segments(binding, "", measures, tooltip)


def format_marginals_note(partial_vocabulary_size: int | None) -> str:
    """Return the sentence that says what probabilities are relative to, or "" if it is the whole text."""
    if partial_vocabulary_size is None:
        return ""
    return tr(
        "Relative to the {count:,} most frequent words, not the whole text.", count=partial_vocabulary_size
    )


class CountsPanel[State: CountsState](Panel[State]):
    """A subclass extends `build_ui`, calls `add_count_controls` and implements `reset_zoom`."""

    def build_ui(self) -> None:
        self.controls.add_asset_choice(
            self.add_zoom_reset(Binding("source", lambda: self.corpus_name, self._select_corpus)),
            tr("Counts of"),
            "corpus",
            tr("The counts that are stored with the vectors, or those of any corpus."),
            empty_title=tr("the vectors"),
        )
        self._corpus_task = self.create_task(Message("Reading"), load_corpus, is_cached=False)
        self._stored_counts_task = self.create_task(Message("Reading"), load_stored_counts, is_cached=False)
        self._count_task = self.create_task(Message("Counting"), count_corpus)
        self._reweighted_counts: ReweightedCounts | None = None
        self._examples: dict[str, str] = {}
        self._corpus_vocabulary: Vocabulary | None = None

    def reset_zoom(self) -> None:
        raise NotImplementedError

    def add_zoom_reset[Value](self, binding: Binding[Value]) -> Binding[Value]:
        """Return a copy of `binding` that also resets the zoom when its value changes."""

        def set_value(value: Value) -> None:
            with self.workspace.batch_changes(coalesce=True):
                if value != binding.get():
                    binding.set(value)
                    self.reset_zoom()

        return replace(binding, set=set_value)

    def bind_with_zoom_reset[Value](self, field: Value) -> Binding[Value]:
        return self.add_zoom_reset(self.bind_state(field))

    def bind_example_words(self, field: str) -> Binding[str]:
        """Return a binding that shows the result of `resolve_example_words` instead of the stored value."""
        binding = self.bind_with_zoom_reset(field)
        return replace(binding, get=lambda: self._examples.get(binding.name, binding.get()))

    def resolve_example_words(self, field: str, choose_example: Callable[[str], str]) -> str:
        """Return the value of `field` or, while that is its default, `choose_example(default)`."""
        name = get_field_name(field)
        words: str = getattr(self.state, name)
        if words == getattr(type(self.state)(), name):
            words = self._examples[name] = choose_example(words)
        return words

    def add_count_controls(
        self, bind_field: Callable[[Any], Binding[Any]], visible_when: Callable[[], object] | None = None
    ) -> None:
        """Add the window controls. For stored counts they show the stored settings."""

        def bind_count_setting(field: object) -> Binding[Any]:
            binding = bind_field(field)

            def get_value() -> object:
                asset = None if self.corpus_name else self.workspace.find_active_asset("vectors")
                counts = asset.value.counts if asset else None
                return getattr(counts, binding.name) if counts else binding.get()

            return replace(binding, get=get_value)

        add_window_controls(self.controls, bind_count_setting, visible_when)

    @property
    def corpus_name(self) -> str:
        """The corpus to count, or "" for the stored counts of the vectors."""
        view = self.workspace.view
        return "" if view.corpus == view.ignored_corpus else view.corpus

    def get_lookup_vocabularies(self) -> dict[str, Vocabulary]:
        if not self.corpus_name:
            return super().get_lookup_vocabularies()
        return {self.corpus_name: self._corpus_vocabulary} if self._corpus_vocabulary else {}

    def _select_corpus(self, name: str) -> None:
        if name:
            self.workspace.update_view(corpus=name, ignored_corpus="")
        else:
            self.workspace.update_view(ignored_corpus=self.workspace.view.corpus)

    def request_counts(self, words: list[str], document_unit: str = "") -> CountsSource | None:
        """Return the counts, or None until they are ready. Those of a corpus include even rare `words`."""
        self._examples.clear()
        self._corpus_vocabulary = None
        for name in ("window", "weighting"):
            self.controls.widgets[name].setEnabled(bool(self.corpus_name))
        if self.corpus_name:
            self._stored_counts_task.reset()
            if (corpus := self._corpus_task.request(self.workspace.get_asset("corpus"))) is None:
                return None
            self._corpus_vocabulary = corpus.vocabulary
            rare_rows = find_rare_rows(corpus, words)
            return self._count_task.request(
                corpus, rare_rows, self.state.window, self.state.weighting, document_unit
            )
        self._corpus_task.reset()
        self._count_task.reset()
        if (counts := self.workspace.get_embedding().counts) is None:
            raise MissingAssetError(
                "corpus", Message("These vectors came without counts. Open a corpus to count it.")
            )
        if document_unit:
            message = Message("Vectors store no term-document counts. Open a corpus to count it.")
            raise MissingAssetError("corpus", message)
        return self._stored_counts_task.request(counts)

    def get_reweighted_counts(self, source: CountsSource, options: ReweightingOptions) -> ReweightedCounts:
        """Return the same object for the same arguments, so that tasks share one reweighted matrix."""
        reweighted = self._reweighted_counts
        if reweighted is None or (reweighted.raw_counts, reweighted.options) != (source.counts, options):
            reweighted = self._reweighted_counts = ReweightedCounts(source.counts, options)
        return reweighted

    def release_results(self) -> None:
        self._reweighted_counts = None
        super().release_results()
        self._corpus_vocabulary = None

    def _format_uncounted_words(self, words: str) -> str:
        if self.corpus_name:
            return tr("Not in this corpus: {words}", words=words)
        return tr("The vectors came with no counts for: {words}", words=words)

    def show_uncounted_words(self, words: list[str]) -> None:
        self.show_warning(self._format_uncounted_words(format_word_list(words)) if words else "")

    def format_error(self, error: Exception) -> str:
        if isinstance(error, UnknownWordError):
            return self._format_uncounted_words(error.word)
        return super().format_error(error)

    def get_recovery_actions(self, error: Exception) -> Actions:
        actions = super().get_recovery_actions(error)
        if isinstance(error, MissingAssetError) and error.kind == "corpus":
            for asset in self.workspace.library.list_assets("corpus"):
                if asset.is_bundled or asset.name == self.workspace.view.corpus:
                    actions[tr("Use “{name}”", name=asset.title)] = partial(self._select_corpus, asset.name)
        return actions
