import re

from wordscope.app.model.asset_fields import get_asset_fields
from wordscope.app.model.record import Record
from wordscope.app.model.view import View

ASSET_NAME_PATTERN = re.compile(r".+_names?|(.+_)?(vectors|tagger|corpus|labelled|dataset)|.+_models?")


def iter_state_types(base=Record):
    for record_type in base.__subclasses__():
        if ".states." in record_type.__module__ or record_type is View:
            yield record_type
        yield from iter_state_types(record_type)


def test_every_field_that_names_an_asset_is_marked():
    unmarked = {
        name
        for record_type in iter_state_types()
        for name, annotation in record_type.__annotations__.items()
        if ASSET_NAME_PATTERN.fullmatch(name) and "str" in str(annotation)
        if name not in get_asset_fields(record_type)
    }
    assert unmarked == {"ignored_corpus"}  # It names a corpus in order not to use it.
