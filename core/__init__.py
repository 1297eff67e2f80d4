"""wordscope's engine. The names in __init__.pyi are its API, each imported when first used."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
