"""The states of the word sense panels."""

from msgspec import field

from wordscope.app.model.asset_fields import CorpusName
from wordscope.app.model.record import Record
from wordscope.app.model.states.training import MethodName


class SensesState(Record, frozen=True):
    words_per_sense: int = field(default=10, name="top")


class PseudowordRequest(Record, frozen=True, array_like=True):
    corpus_name: CorpusName
    first_word: str
    second_word: str
    method: MethodName


class PseudowordState(Record, frozen=True):
    first_word: str = field(default="", name="first")  # "" uses a suggested word.
    second_word: str = field(default="", name="second")
    method: MethodName = "ppmi"
    # The last request that the Run button confirmed. A large corpus is not trained on without one.
    confirmed_request: PseudowordRequest | None = field(default=None, name="asked")
