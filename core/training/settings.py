"""The training settings. The default of one that is None depends on the method and the corpus size."""

from dataclasses import dataclass

from wordscope.core.corpus.corpus import DOCUMENT_UNITS
from wordscope.core.counts.counting import MAX_WINDOW, WEIGHTINGS
from wordscope.core.counts.reweighting import ReweightingOptions
from wordscope.core.messages import Message
from wordscope.core.settings import declare_option


@dataclass(frozen=True)
class TrainingSettings(ReweightingOptions):
    """The field names are also keywords, command-line options and keys of `Embedding.info["settings"]`."""

    dim: int = declare_option(
        int, None, Message("Dimensions"), Message("The size of each vector."), bounds=(1, 2000)
    )
    window: int = declare_option(
        int,
        None,
        Message("Window"),
        Message("The number of context words on each side."),
        bounds=(1, MAX_WINDOW),
    )
    epochs: int = declare_option(
        int, None, Message("Epochs"), Message("Passes over the corpus."), bounds=(1, 10_000)
    )
    min_count: int = declare_option(
        int, None, Message("Min count"), Message("Rarer words get no vector."), bounds=(1, 10**9)
    )
    phrases: bool = declare_option(
        bool,
        False,
        Message("Phrases"),
        Message("Join two-word collocations, such as new_york, into one token."),
    )
    negatives: int = declare_option(
        int, 5, Message("Negatives"), Message("Negative samples for each positive example."), bounds=(1, 50)
    )
    sample: float = declare_option(
        float,
        None,
        Message("Subsampling"),
        Message("Words above this relative frequency are subsampled; 0 keeps all."),
        bounds=(0, 1),
    )
    rate: float = declare_option(
        float, None, Message("Learning rate"), Message("The initial step size."), bounds=(0.00001, 1)
    )
    x_max: float = declare_option(
        float, 10, Message("x max"), Message("Counts of at least this have weight 1."), bounds=(0.01, 10**6)
    )
    weighting: str = declare_option(
        str,
        None,
        Message("Weighting"),
        Message("The weight of a context word by distance."),
        choices=WEIGHTINGS,
    )
    contexts: int = declare_option(
        int,
        0,
        Message("Contexts"),
        Message("Count only this many frequent contexts; 0 is all."),
        bounds=(0, 10**8),
    )
    power: float = declare_option(
        float, None, Message("Power of S"), Message("The vectors are U times S to this power."), bounds=(0, 1)
    )
    document: str = declare_option(
        str,
        "line",
        Message("Document unit"),
        Message("A line, a block between blank lines, or a file."),
        choices=DOCUMENT_UNITS,
    )
    threads: int = declare_option(
        int, None, Message("Threads"), Message("By default, one for each core."), bounds=(1, 256)
    )
    seed: int = declare_option(int, 0, Message("Seed"), Message("The random seed."), bounds=(0, 2**31 - 1))


REWEIGHTING_SETTING_NAMES = tuple(ReweightingOptions.get_options())
# The settings that every method reads.
COMMON_SETTING_NAMES = ("dim", "min_count", "phrases", "threads", "seed")
# A corpus of at most this many tokens gets different defaults.
SMALL_CORPUS_TOKEN_COUNT = 500_000
# The number of most frequent words in a `TrainingSnapshot`.
PREVIEW_VOCABULARY_SIZE = 10_000
