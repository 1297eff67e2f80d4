"""Predictions for a sentence before and after one token is replaced or masked."""

from dataclasses import dataclass

import numpy as np

from wordscope.core.embedding.queries import nearest
from wordscope.core.tagging.data.sentences import Sentences
from wordscope.core.tagging.model.tagger import Prediction, Tagger


@dataclass(frozen=True, eq=False)
class Counterfactual:
    """Both predictions contain only the edited sentence, so indices are relative to its start."""

    before: Prediction
    after: Prediction
    replaced_index: int

    def map_index(self, index: int) -> int:
        """Map a token `index` of `before` to `after`, where the replacement may be several tokens."""
        added_count = len(self.after.class_indices) - len(self.before.class_indices)
        return index + added_count if index > self.replaced_index else index


def compute_counterfactual(
    tagger: Tagger, sentences: Sentences, token_index: int, replacement: str = ""
) -> Counterfactual:
    """Replace a token of `sentences`. An empty `replacement` masks it: all its features become 0."""
    span = sentences.get_span(sentences.get_sentence_index(token_index))
    tokens = sentences.get_tokens(span)
    index = token_index - span.start
    is_one_token = replacement == tokens[index] or replacement in tagger.lexicon.vocabulary.index
    inserted = [replacement] if is_one_token else tagger.tokenizer.split_tokens(replacement) or [""]
    before = tagger.tag(Sentences.from_token_lists([tokens]))
    after = tagger.tag(Sentences.from_token_lists([[*tokens[:index], *inserted, *tokens[index + 1 :]]]))
    return Counterfactual(before, after, index)


def suggest_replacements(tagger: Tagger, token: str, count: int = 8) -> list[str]:
    """Return up to `count` nearest neighbors of `token` in the tagger's lexicon."""
    lexicon = tagger.lexicon
    rows = list(lexicon.find_vector_rows(token).rows)
    if not rows or not (vector := lexicon.vectors[rows].mean(axis=0, dtype=np.float32)).any():
        return []
    words = [match.word for match in nearest(lexicon.embedding, vector, count + 3)]
    if token[0].isupper() and token not in lexicon.vocabulary.index:
        # Preserve the capitalization of `token` when the vocabulary is lowercased.
        words = [word[:1].upper() + word[1:] for word in words]
    return [word for word in dict.fromkeys(words) if word.lower() != token.lower()][:count]
