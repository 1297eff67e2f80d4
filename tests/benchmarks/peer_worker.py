"""Run and time peer libraries for `peers.PeerProcess`, in an interpreter that does not have wordscope.

Each stdin line is a JSON request, [method name, arguments]; each stdout line is its JSON response.
Timings cover only the library call: not imports, input transfer or output transfer.
"""

import importlib.util
import json
import sys
import time
from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors, Word2Vec
from gensim.test.utils import datapath


def time_call(function, *arguments, **options):
    start_time = time.perf_counter()
    result = function(*arguments, **options)
    return time.perf_counter() - start_time, result


class PeerWorker:
    """The request handlers. `model` is the most recently loaded or trained `KeyedVectors`."""

    def __init__(self):
        self.model = None

    def has_module(self, name):
        return importlib.util.find_spec(name) is not None

    def get_dataset_path(self, name):
        return datapath(name)

    def import_model(self, words, vectors_path):
        self._set_model(words, np.load(vectors_path))
        self.model.fill_norms()

    def export_model(self, vectors_path):
        np.save(vectors_path, self.model.vectors)
        return self.model.index_to_key

    def time_load(self, path):
        options = {"binary": path.endswith(".bin"), "no_header": path.endswith(".txt")}
        seconds, self.model = time_call(KeyedVectors.load_word2vec_format, path, **options)
        return seconds

    def time_save(self, path):
        return time_call(self.model.save_word2vec_format, path)[0]

    def time_analogy(self, a, b, c, method):
        query = self.model.most_similar if method == "add" else self.model.most_similar_cosmul
        return time_call(query, [b, c], [a])

    def time_evaluation(self, path, limit):
        seconds, (accuracy, _) = time_call(self.model.evaluate_word_analogies, path, restrict_vocab=limit)
        return seconds, accuracy

    def rank_label_issues(self, path):
        """Return the token indices of cleanlab's label issues, worst first."""
        from cleanlab.token_classification.filter import find_label_issues

        arrays = np.load(path)
        offsets = arrays["offsets"]
        labels = [sentence.tolist() for sentence in np.split(arrays["labels"], offsets[1:-1])]
        issues = find_label_issues(labels, np.split(arrays["probabilities"], offsets[1:-1]), n_jobs=1)
        return [int(offsets[sentence] + token) for sentence, token in issues]

    def time_word2vec(self, corpus_path, options):
        seconds, trainer = time_call(Word2Vec, corpus_file=corpus_path, **options)
        self.model = trainer.wv
        return seconds

    def time_glove(self, corpus_path, words):
        """Train bicleaner-ai-glove, which is optional because it has no build past Python 3.12."""
        import glove

        word_indices = {word: index for index, word in enumerate(words)}

        def train_glove():
            counts = glove.Corpus(word_indices)
            with Path(corpus_path).open(encoding="utf-8") as lines:
                counts.fit(map(str.split, lines), window=10, ignore_missing=True)
            trainer = glove.Glove(no_components=100, max_count=10)
            trainer.fit(counts.matrix, epochs=15, no_threads=2)
            return trainer.word_vectors

        seconds, vectors = time_call(train_glove)
        self._set_model(words, vectors)
        return seconds

    def time_umap(self, points_path):
        """Lay out the model's unit vectors, after a smaller run that compiles umap-learn's kernels."""
        from umap import UMAP

        vectors = self.model.get_normed_vectors()
        options = {"metric": "cosine", "compatibility_layout": False}
        UMAP(**options).fit_transform(vectors[:12_000])
        seconds, points = time_call(UMAP(**options).fit_transform, vectors)
        np.save(points_path, points)
        return seconds

    def _set_model(self, words, vectors):
        self.model = KeyedVectors(vectors.shape[1])
        self.model.vectors, self.model.index_to_key = vectors, words
        self.model.key_to_index = {word: index for index, word in enumerate(words)}


def main():
    # Redirect the libraries' own output, which would corrupt the responses.
    responses, sys.stdout = sys.stdout, sys.stderr
    worker = PeerWorker()
    for line in sys.stdin:
        method_name, arguments = json.loads(line)
        print(json.dumps(getattr(worker, method_name)(*arguments)), file=responses, flush=True)


if __name__ == "__main__":
    main()
