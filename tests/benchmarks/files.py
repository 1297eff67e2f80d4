"""Loading and saving vector files."""

from statistics import median

from tests.benchmarks.measure import Row, measure_command, measure_seconds
from tests.benchmarks.peers import PeerProcess, call_peer
from wordscope import core


def run_benchmarks(inputs):
    text_path = inputs.glove_path
    binary_path = inputs.convert_glove(".bin")
    wsv_path = inputs.convert_glove(".wsv")
    output_path = inputs.work_directory / "out.vec"
    with PeerProcess() as peer:
        peer_text_seconds = peer.call_method("time_load", text_path)
        peer_save_seconds = peer.call_method("time_save", output_path)
        peer_binary_seconds = median(peer.call_method("time_load", binary_path) for _ in range(3))
    for path in (text_path, binary_path, wsv_path):
        peer_seconds = peer_binary_seconds if path == binary_path else peer_text_seconds
        seconds = measure_seconds(core.load, path, repeat_count=5)
        yield Row(f"open GloVe 400,000 x 50, {path.suffix}", "Python", seconds, ("gensim", peer_seconds))
    for suffix in (".csv", ".parquet"):
        seconds = measure_seconds(core.load, inputs.convert_glove(suffix), repeat_count=3)
        yield Row(f"open GloVe 400,000 x 50, {suffix}", "Python", seconds, ("gensim", peer_text_seconds))
    measurement = measure_command("info", text_path, repeat_count=3)
    yield measurement.to_row("open GloVe 400,000 x 50, .txt", ("gensim", peer_text_seconds))
    embedding = core.load(wsv_path)
    seconds = measure_seconds(core.save, embedding, output_path)
    yield Row("save GloVe as .vec", "Python", seconds, ("gensim", peer_save_seconds))
    for word_count, dimensions in ((2000, 100), (100_000, 300)):
        for suffix in (".vec", ".bin"):
            path = inputs.generate_vectors(word_count, dimensions, suffix)
            peer_seconds = call_peer("time_load", path)
            seconds = measure_seconds(core.load, path, repeat_count=3)
            yield Row(
                f"open {word_count:,} x {dimensions}, {suffix}", "Python", seconds, ("gensim", peer_seconds)
            )
