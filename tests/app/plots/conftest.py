from tests.app.widgets.conftest import show_widget

__all__ = ["show_widget"]
