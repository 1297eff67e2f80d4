import textwrap

import pytest


@pytest.mark.parametrize(("answer", "line_count"), [("Join lines", 1), ("Keep line breaks", 5)])
def test_wrapped_text_offers_to_join_lines(user, tmp_path, answer, line_count):
    path = tmp_path / "book.txt"
    path.write_text(textwrap.fill("word " * 70, 70))
    user.answer_dialogs(path, answer)
    user.window.opener.ask_and_open_asset("corpus")
    user.wait_until_idle()
    assert len(user.workspace.get_asset("corpus").value.compute_document_offsets("line")) == line_count + 1
