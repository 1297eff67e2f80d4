"""Text and formats that several analogy panels use."""

from wordscope.app.i18n import tr
from wordscope.app.plots.figure import format_decimal
from wordscope.core.embedding.queries import Answer
from wordscope.core.messages import Message

_SCORE_NAMES = {
    "add": Message("cosine similarity to the query"),
    "mul": Message("3CosMul score"),
    "euclidean": Message("Euclidean distance to the query"),
}


def format_ranking_subtitle(answer: Answer) -> str:
    score_name = _SCORE_NAMES[answer.query.method]
    return tr("{score}; inputs in grey", score=score_name) if answer.left_out else tr(score_name)


def format_cosine(cosine: float) -> str:
    return format_decimal(cosine, 2)
