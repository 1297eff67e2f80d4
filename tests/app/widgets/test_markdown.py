import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wordscope.app.export.figures import record_widget, save_recordings
from wordscope.app.jobs.runner import JobPool
from wordscope.app.model.markdown import escape_markdown
from wordscope.app.widgets.markdown import MarkdownView
from wordscope.core.progress import Progress

FORMULA = "\N{OBJECT REPLACEMENT CHARACTER}"


@pytest.fixture
def render_text(show_widget, qapp):
    jobs = JobPool(qapp)
    view = show_widget(MarkdownView(jobs))

    def render_source(source):
        view.show_markdown(source)
        jobs.wait_until_idle()
        view.repaint()
        return view.plain_text

    yield render_source
    jobs.close()


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("**bold**, *italic* and `a*b*c` in new_york_city", "bold, italic and a*b*c in new_york_city"),
        (r"Let $u_o^\top v_c$ grow", f"Let {FORMULA} grow"),
        ("向量$v_c$的", f"向量{FORMULA}的"),
        (r"$$\frac{a}{b}$$", FORMULA),
        (r"$\hspace{99999999em} x$", FORMULA),
        ("from $5 to $6", "from $5 to $6"),
        (r"$\frac{a$", r"$\frac{a$"),
    ],
)
def test_markup_is_rendered(render_text, source, expected):
    assert render_text(source).strip() == expected


def test_mathematics_exports_as_outlines(show_widget, qapp, tmp_path):
    jobs = JobPool(qapp)
    view = show_widget(MarkdownView(jobs))
    view.show_markdown(r"$\frac{a}{b}$")
    jobs.wait_until_idle()
    jobs.close()
    save_recordings([record_widget(view)], tmp_path / "caption.svg", Progress())
    svg = (tmp_path / "caption.svg").read_text(encoding="utf-8")
    assert svg.count("<path") >= 2
    assert "<image" not in svg


@pytest.mark.parametrize(
    "source",
    ["![a](a.png)", '<img src="a.png">', "[a](b.html)", "<b>a</b> &amp;", "[a]: b.html", "$<img src=a>^^$"],
)
def test_images_links_and_html_show_as_typed(render_text, source):
    assert render_text(source) == source


def test_escaped_text_reads_as_it_did(render_text):
    @settings(max_examples=150, derandomize=True, deadline=None)
    @given(st.lists(st.text("ab1.)*_$`\\#-+<&[ ", min_size=1, max_size=12), min_size=1, max_size=3))
    def check_lines(lines):
        text = "\n".join(lines)
        assert render_text(escape_markdown(text)).split() == text.split()

    check_lines()
