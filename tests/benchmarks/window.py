"""The real window, on the display if there is one. Each group of benchmarks runs in a new process."""

import gc
import importlib
import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from statistics import median

import numpy as np
import psutil

from tests.benchmarks.measure import TIMEOUT_SECONDS, Row, format_duration, measure_seconds, run_in_subprocess

# The child enforces the timeout, because `subprocess.run(timeout=...)` polls and would add up to 50 ms.
_LAUNCH_SCRIPT = f"""
import os, signal
signal.alarm({TIMEOUT_SECONDS})
from wordscope.app.main import Application, prepare_process
qt_application = prepare_process()
window = Application([]).window
while not window.active_panel.ranking_chart.hit_regions:
    qt_application.processEvents()
os._exit(0)
"""


def measure_launch():
    """Return the seconds until the first ranking is painted, with no cached kernels, settings or state."""
    with tempfile.TemporaryDirectory() as directory:
        environment = os.environ | {"WORDSCOPE_HOME": directory, "NUMBA_CACHE_DIR": directory}
        command = [sys.executable, "-c", _LAUNCH_SCRIPT]
        return measure_seconds(lambda: subprocess.run(command, env=environment, check=True))


def create_driver():
    from tests.app.driver import WindowDriver
    from wordscope.app.main import prepare_process

    prepare_process()
    driver = WindowDriver((1280, 720))
    gc.freeze()
    return driver


def run_until_idle(driver, action, *arguments):
    """Call `action` and wait for its jobs. Unlike `driver.wait_until_idle`, this forces no extra repaint."""
    action(*arguments)
    driver.workspace.jobs.wait_until_idle(TIMEOUT_SECONDS)
    assert not driver.unexpected_errors


def measure_latency(driver, action, *arguments):
    return measure_seconds(run_until_idle, driver, action, *arguments)


def open_file(driver, path, kind=None):
    run_until_idle(driver, driver.window.opener.open_paths, [path], kind)


def process_events_until(predicate):
    """Run the event loop, mostly without the GIL, so that workers run at nearly full speed."""
    from PySide6.QtTest import QTest

    deadline = time.perf_counter() + TIMEOUT_SECONDS
    while not predicate():
        if time.perf_counter() > deadline:
            raise TimeoutError(f"{predicate} is still false after {TIMEOUT_SECONDS} s.")
        QTest.qWait(1)
        time.sleep(0.01)


def benchmark_stall(driver, job, action):
    """Time `action` and its jobs, and note the longest gap between the ticks of a UI thread timer."""
    from PySide6.QtCore import Qt, QTimer

    tick_times = [time.perf_counter()]
    timer = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: tick_times.append(time.perf_counter()))
    timer.start()
    run_until_idle(driver, action)
    timer.stop()
    tick_times.append(time.perf_counter())
    notes = f"longest stall {format_duration(np.diff(tick_times).max())}"
    return Row(job, "window", tick_times[-1] - tick_times[0], notes=notes)


def summarize_latencies(job, latencies):
    notes = f"95th percentile; median {format_duration(median(latencies))}"
    return Row(job, "window", float(np.percentile(latencies, 95)), notes=notes)


def benchmark_exploration(inputs):
    from PySide6.QtTest import QTest

    from wordscope.app.model.states.map import MapState
    from wordscope.app.model.view import PanelStates

    driver = create_driver()
    workspace = driver.workspace
    open_glove = partial(open_file, driver, inputs.glove_path)
    rows = [benchmark_stall(driver, "open GloVe .txt, to panels drawn", open_glove)]

    map_state = MapState(source="frequent", method="svd")
    workspace.update_view(panes=("analogy", "projection"), panels=PanelStates(projection=map_state))
    driver.wait_until_idle()
    panel = driver.window.active_panel
    word_edit = panel.controls.widgets["c"]
    chart = panel.ranking_chart
    click_chart = partial(driver.click_widget, chart, wait=False)
    key_latencies = []
    click_latencies = []
    for word in ["paris", "running", "doctor", "windows", "apple", "bigger", "japanese", "thinks"]:
        word_edit.selectAll()
        key_latencies += [measure_latency(driver, QTest.keyClick, word_edit, key) for key in word]
        positions = [chart.map_to_viewport(region.rect.center()) for region in chart.hit_regions[:6]]
        click_latencies += [measure_latency(driver, click_chart, position) for position in positions]
    rows.append(summarize_latencies("keystroke to analogy and map, GloVe", key_latencies))
    rows.append(summarize_latencies("click to word card and map, GloVe", click_latencies))

    save_panel = partial(driver.window.exporter.save_panel, panel)
    for suffix in (".svg", ".pdf"):
        output_path = inputs.work_directory / f"figure{suffix}"
        driver.answer_dialogs(output_path)
        output_path.unlink(missing_ok=True)
        rows.append(benchmark_stall(driver, f"export {suffix}, with its file dialog", save_panel))

    binary_path = inputs.convert_glove(".bin")
    megabytes = []
    for _ in range(20):
        workspace.close_asset(workspace.get_asset("vectors"))
        open_file(driver, binary_path)
        gc.collect()
        megabytes.append(psutil.Process().memory_info().rss / 1e6)
    samples = ", ".join(f"{megabytes[cycle_count - 1]:.0f}" for cycle_count in (2, 10, 20))
    notes = f"resident MB after 2, 10 and 20 times: {samples}"
    seconds = measure_seconds(open_file, driver, binary_path)
    driver.close()
    return [*rows, Row("open and close GloVe .bin", "window", seconds, notes=notes)]


def benchmark_frames(job, send_event):
    """Time 60 frames, each of which calls `send_event(frame_index)` and paints the result."""
    from PySide6.QtWidgets import QApplication

    def render_frame(frame_index):
        send_event(frame_index)
        QApplication.processEvents()
        QApplication.processEvents()

    return summarize_latencies(job, [measure_seconds(render_frame, index) for index in range(60)])


def benchmark_large_map(inputs):
    from PySide6.QtCore import QPoint
    from PySide6.QtTest import QTest

    from tests.app.driver import LEFT_BUTTON, NO_MODIFIER

    driver = create_driver()
    open_file(driver, inputs.generate_vectors(1_000_000, 50))
    panel = driver.window.panel_area.get_panel("projection")
    panel.update_state(source="frequent", method="svd")
    driver.open_panel("projection")
    rows = [benchmark_stall(driver, "map a million words by SVD", partial(panel.update_state, source="all"))]
    QTest.qWait(600)  # Wait for the points' animation.
    viewport = panel.plot.viewport()
    center = panel.plot.rect().center()

    def pan_plot(frame_index):
        QTest.mouseMove(viewport, center + QPoint(2 * frame_index + 6, frame_index))

    def zoom_plot(frame_index):
        driver.scroll_wheel(panel.plot, center, 1 if frame_index % 30 < 15 else -1, wait=False)

    def move_pointer(frame_index):
        QTest.mouseMove(viewport, center + QPoint(3 * frame_index, 0))

    QTest.mousePress(viewport, LEFT_BUTTON, NO_MODIFIER, center)
    rows.append(benchmark_frames("pan a million points, a frame", pan_plot))
    QTest.mouseRelease(viewport, LEFT_BUTTON, NO_MODIFIER, center)
    rows.append(benchmark_frames("zoom a million points, a frame", zoom_plot))
    rows.append(benchmark_frames("hover over a million points", move_pointer))
    driver.close()
    return rows


def benchmark_umap(inputs):
    """Time the default map of all of GloVe, and its first picture."""
    driver = create_driver()
    open_file(driver, inputs.convert_glove(".bin"))
    panel = driver.window.panel_area.get_panel("projection")
    start_time = time.perf_counter()
    picture_times = []
    show_drawing = panel.plot.show_drawing

    def record_picture(*arguments, **options):
        picture_times.append(time.perf_counter() - start_time)
        show_drawing(*arguments, **options)

    panel.plot.show_drawing = record_picture
    row = benchmark_stall(driver, "map all of GloVe by UMAP", partial(driver.window.show_panel, "projection"))
    row.notes += f"; first picture after {format_duration(picture_times[0])}"
    driver.close()
    return [row]


def benchmark_cancellation(driver, job, start_job, delays):
    """Call `start_job` once for each of `delays`, cancel after that many seconds, and report the maximum."""
    latencies = []
    for delay in delays:
        start_job()
        cancel_time = time.perf_counter() + delay
        process_events_until(lambda cancel_time=cancel_time: time.perf_counter() >= cancel_time)
        latencies.append(measure_latency(driver, driver.workspace.jobs.cancel_all))
    return Row(f"cancel {job}", "window", max(latencies), notes=f"the slowest of {len(delays)} delays")


def benchmark_long_jobs(inputs):
    from wordscope import core

    driver = create_driver()
    open_corpus = partial(open_file, driver, inputs.tokenize_corpus(1), "corpus")
    rows = [benchmark_stall(driver, "open 17 million words", open_corpus)]
    panel = driver.open_panel("train")
    start_training = panel.controls.widgets["train"].click
    for method in ("skipgram", "glove", "ppmi"):
        panel.update_state(method=method)
        driver.wait_until_idle()
        rows.append(benchmark_cancellation(driver, method, start_training, (0.3, 1.5, 3)))
    panel.update_state(method="cbow")
    driver.wait_until_idle()
    unmonitored_seconds = measure_seconds(
        core.train_vectors, driver.workspace.get_asset("corpus").value, "cbow"
    )
    rows.append(benchmark_stall(driver, "train cbow, monitored", start_training))
    rows[-1].peer = "unmonitored", unmonitored_seconds
    start_opening = partial(driver.window.opener.open_paths, [inputs.glove_path])
    rows.append(benchmark_cancellation(driver, "opening GloVe", start_opening, (0.1, 0.3)))
    driver.open_panel("errors")
    open_dataset = partial(open_file, driver, inputs.repeat_file(inputs.get_ner_path("test"), 4), "labelled")
    rows.append(benchmark_stall(driver, "browse the errors in a million tokens", open_dataset))
    driver.close()
    return rows


def benchmark_tours(_inputs):
    from PySide6.QtTest import QTest

    from wordscope.app.model.tours import TOURS

    driver = create_driver()
    window = driver.window
    latencies = []
    for name in TOURS:
        window.document.open_tour(name)
        driver.wait_until_idle()
        process_events_until(lambda: len(window.scene_strip.thumbnails) >= len(driver.workspace.scenes))
        window.presenter.start_presenting()
        QTest.qWait(300)
        for index in range(len(driver.workspace.scenes)):
            latencies.append(measure_latency(driver, window.scenes.show_scene, index))
        window.presenter.stop_presenting()
    driver.close()
    row = summarize_latencies("show a scene of a tour", latencies)
    row.notes += f"; slowest {format_duration(max(latencies))}"
    return [row]


GROUPS = benchmark_exploration, benchmark_umap, benchmark_large_map, benchmark_long_jobs, benchmark_tours


def run_benchmarks(inputs):
    importlib.import_module("wordscope.app")  # The subprocesses inherit its environment settings.
    if sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    yield Row("first launch, to a painted ranking", "window", median(measure_launch() for _ in range(3)))
    for benchmark in GROUPS:
        rows, peak_megabytes = run_in_subprocess(benchmark, inputs)
        rows[0].peak_megabytes = peak_megabytes
        yield from rows
