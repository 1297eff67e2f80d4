"""Matching of entity type names between a dataset and a model."""

from collections.abc import Sequence

from wordscope.core.errors import InputError
from wordscope.core.messages import Message
from wordscope.core.progress import Progress
from wordscope.core.tagging.data.sentences import Tags

_ABBREVIATIONS = {
    "person": "per",
    "pers": "per",
    "location": "loc",
    "organization": "org",
    "organisation": "org",
    "miscellaneous": "misc",
}


def normalize_type_name(name: str) -> str:
    """Return the same key for PER, per and Person."""
    return _ABBREVIATIONS.get(name.casefold(), name.casefold())


def map_type_names(types: Sequence[str], reference_types: Sequence[str]) -> dict[str, str]:
    """Return the spelling in `reference_types` of each of `types` that has one; an exact match wins."""
    spellings = {normalize_type_name(name): name for name in reference_types}
    return {
        name: name if name in reference_types else spellings[key]
        for name in types
        if (key := normalize_type_name(name)) in spellings
    }


def match_types(predicted: Tags, gold_types: Sequence[str], progress: Progress | None = None) -> Tags:
    """Return `predicted` with its types spelled as in `gold_types`, and report those that match nothing.

    Raises:
        InputError: The two use different sets of type names, so every score would be 0.
    """
    new_names = map_type_names(predicted.types, gold_types)
    is_standard = set(map(normalize_type_name, [*predicted.types, *gold_types])) <= {*_ABBREVIATIONS.values()}
    if predicted.types and gold_types and not new_names and not is_standard:
        raise InputError(
            "The predicted entity types ({predicted}) match none of the gold types ({gold}).",
            predicted=", ".join(predicted.types),
            gold=", ".join(gold_types),
        )
    progress = progress or Progress()
    if unmatched := [name for name in gold_types if name not in new_names.values()]:
        progress.report_warning(
            Message("These gold types are never predicted: {types}.", types=", ".join(unmatched))
        )
    used_types = [predicted.types[index] for index in sorted(set(predicted.entities[:, 2].tolist()))]
    if unmatched := [name for name in used_types if name not in new_names]:
        progress.report_warning(
            Message("These predicted types are not in the gold tags: {types}.", types=", ".join(unmatched))
        )
    return predicted.rename_types(new_names)
