from wordscope import core


def test_public_names_are_not_shadowed_by_modules():
    for name in core.__all__:
        getattr(core, name)
    assert [name for name in core.__all__ if not callable(getattr(core, name))] == []
