"""Regenerate tests/references/: seeded synthetic inputs, and gensim's outputs for them.

Usage: PYTHON scripts/build_gensim_references.py

PYTHON needs only gensim and its dependencies; `.venv/peers/bin/python` from `./run benchmark` qualifies.
To keep the references independent, this script must not import wordscope. The files in
tests/references/written_by_wordscope/ are its only inputs: it records what gensim parses from them.
"""

import hashlib
import json
import tempfile
from pathlib import Path

import gensim
import numpy as np
from gensim.models import KeyedVectors

REFERENCE_DIRECTORY = Path(__file__).resolve().parents[1] / "tests" / "references"
SUFFIXES = (".vec", ".bin", ".txt")
VOCABULARY_LIMITS = (120, 1000)
EDGE_CASE_WORDS = [
    *("1", "2", "0.5", "nan", '"', "'", "#", ","),
    *(";", "|", "=1+1", "'=1", "</s>", "\xa0", "\x85", "word"),
]


def generate_vectors(word_count):
    rng = np.random.default_rng(0)
    return (rng.normal(size=(word_count, 12)) * rng.uniform(0.5, 3, (word_count, 1))).astype(np.float32)


def build_model(vectors, words=None):
    model = KeyedVectors(vectors.shape[1])
    model.add_vectors(words or [f"w{row}" for row in range(len(vectors))], vectors.astype(np.float32))
    return model


def build_models():
    # The first 250 rows of "random", rotated into 20 dimensions, with w17 negated.
    rotation, _ = np.linalg.qr(np.random.default_rng(0).normal(size=(20, 20)))
    rotated = generate_vectors(300)[:250] @ rotation[:12]
    rotated[17] *= -1
    # Each odd row is the previous row plus a constant offset and noise.
    # The last 20 rows are noisy duplicates of the first 20, with uppercase words.
    offset = generate_vectors(220)
    offset[1::2] = offset[::2] + 1 + 0.7 * offset[1::2]
    offset[200:] = offset[:20] + 0.2 * offset[200:]
    return {
        "random": build_model(generate_vectors(300)),
        "small": build_model(generate_vectors(50)),
        "rotated": build_model(rotated),
        "offset": build_model(offset, [f"w{n}" for n in range(200)] + [f"W{n}" for n in range(20)]),
        "edge_cases": build_model(generate_vectors(len(EDGE_CASE_WORDS)), EDGE_CASE_WORDS),
    }


def compute_rankings(model, a, b, c):
    return {
        "words": [a, b, c],
        "neighbors_of_a": model.most_similar(a),
        "nearest_to_a_plus_one": model.similar_by_vector(model[a] + 1),
        "3cosadd": model.most_similar([b, c], [a]),
        "3cosmul": model.most_similar_cosmul([b, c], [a]),
        "raw_analogy": model.similar_by_vector(model[b] - model[a] + model[c]),
        "doesnt_match": model.doesnt_match([a, b, c]),
    }


def evaluate_model(model, questions, pairs, **options):
    """Score `model` on the text of an analogy file (`questions`) and of a similarity file (`pairs`)."""
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "input.txt")
        path.write_text(questions, "utf-8")
        accuracy, sections = model.evaluate_word_analogies(path, **options)
        path.write_text(pairs, "utf-8")
        _, spearman, skipped_percent = model.evaluate_word_pairs(path, **options)
    return {
        "accuracy": accuracy,
        # The last section is gensim's total.
        "correct_and_answered_counts": {
            section["section"]: (len(section["correct"]), len(section["correct"] + section["incorrect"]))
            for section in sections[:-1]
        },
        "spearman": spearman.statistic,
        "skipped_pair_percent": skipped_percent,
    }


def compute_offset_evaluation(model):
    start_indices = 2 * np.random.default_rng(0).integers(104, size=(2, 200, 2))
    questions = "".join(
        f": part{index}\n" + "".join(f"w{a} w{a + 1} W{c} w{c + 1}\n" for a, c in section)
        for index, section in enumerate(start_indices)
    )
    rows = np.random.default_rng(0).integers(210, size=(200, 3))
    pairs = "".join(f"w{a}\tW{b}\t{rating % 10}\n" for a, b, rating in rows if a != b)
    return {
        "questions": questions,
        "pairs": pairs,
        "unknown_question_count": (start_indices >= 200).any(axis=2).sum(),
        "scores_by_limit": {
            limit: evaluate_model(model, questions, pairs, restrict_vocab=limit)
            for limit in VOCABULARY_LIMITS
        },
    }


def compute_small_evaluation(model):
    answer, _ = model.most_similar(["w2", "w3"], ["w1"])[0]
    questions = f": easy\nw1 w2 w3 {answer}\n: hard\nw4 w5 w6 w7\nw4 w5 nope w7\nw4 w5 w49 w7\n"
    pairs = "w0\tw1\t-0.07\nw2\tw3\t4\nw4\tw5\t2\nw6\tw7\t9\nw1\tnope\t3\n"
    return {
        "questions": questions,
        "pairs": pairs,
        "easy_answer": answer,
        "scores": evaluate_model(model, questions, pairs),
    }


def compute_results(models):
    model = models["random"]
    triples = [[f"w{row}" for row in np.random.default_rng(seed).permutation(300)[:3]] for seed in range(8)]
    weights = [(f"w{row}", (-1) ** row / 3) for row in range(1, 7)] + [("w7", 1.0)]
    outlier_candidates = ["w3", "w9", "w20", "w4", "w5"]
    return {
        "versions": {"gensim": gensim.__version__, "numpy": np.__version__},
        "random_triples": [compute_rankings(model, *triple) for triple in triples],
        "w1_w2_w3": compute_rankings(model, "w1", "w2", "w3"),
        "unit_vectors_w0_to_w6": model.get_normed_vectors()[:7],
        "similarity_to_w0": {word: model.similarity("w0", word) for word in ("w250", "w1", "w2", "w3")},
        "3cosavg_w1_to_w7": model.most_similar(weights),
        "odd_one_out": {"words": outlier_candidates, "doesnt_match": model.doesnt_match(outlier_candidates)},
        "comparison": {
            name: {
                "neighbors_of_w5": models[name].most_similar("w5"),
                "3cosadd_w1_w2_w3": models[name].most_similar(["w2", "w3"], ["w1"], topn=6),
            }
            for name in ("random", "rotated")
        },
        "offset_evaluation": compute_offset_evaluation(models["offset"]),
        "small_evaluation": compute_small_evaluation(models["small"]),
    }


def main():
    models = build_models()
    results = compute_results(models) | {"parsed_file_sha256": {}}
    for suffix in SUFFIXES:
        is_binary, is_glove = suffix == ".bin", suffix == ".txt"
        output_path = REFERENCE_DIRECTORY / "written_by_gensim" / f"edge_cases{suffix}"
        models["edge_cases"].save_word2vec_format(output_path, binary=is_binary, write_header=not is_glove)
        for name in ("random", "edge_cases"):
            path = REFERENCE_DIRECTORY / "written_by_wordscope" / f"{name}{suffix}"
            models[path.name] = KeyedVectors.load_word2vec_format(path, binary=is_binary, no_header=is_glove)
            results["parsed_file_sha256"][path.name] = hashlib.sha256(path.read_bytes()).hexdigest()
    arrays = {}
    for name, model in models.items():
        arrays |= {f"{name}.words": np.array(model.index_to_key), f"{name}.vectors": model.vectors}
    np.savez_compressed(REFERENCE_DIRECTORY / "embeddings.npz", **arrays)
    # One line per key keeps the file small and its diffs local.
    lines = [
        f"{json.dumps(key)}: {json.dumps(value, default=lambda array: array.tolist())}"
        for key, value in results.items()
    ]
    (REFERENCE_DIRECTORY / "results.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")


if __name__ == "__main__":
    main()
