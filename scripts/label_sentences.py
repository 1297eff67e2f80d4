"""Tag Wikipedia sentences with dslim/bert-base-NER: the demo tagger's model-labelled training data.

    python -m scripts.label_sentences DATA_DIRECTORY OUTPUT.conll [--sentences N]

Requires the `transformers` extra. Sentences in WikiNEuRal are excluded, so that it remains a test set.
"""

import argparse
import lzma
import random
from collections.abc import Iterator
from itertools import batched, islice
from pathlib import Path

from wordscope.core.tagging.data.tokenizer import TaggerTokenizer

TEACHER_MODEL = "dslim/bert-base-NER"
BATCH_SIZE = 64
# Sorting only this many sentences by length minimizes padding and keeps the output shuffled.
SORT_BUFFER_SIZE = 4096


def find_article_files(data_directory: Path) -> list[Path]:
    """Return the sorted Wikipedia corpus files in `data_directory`."""
    return sorted(data_directory.glob("corpus/wiki-en-*.txt.xz"))


def iter_article_lines(data_directory: Path) -> Iterator[str]:
    """Yield every line of the Wikipedia corpus files in `data_directory`."""
    for path in find_article_files(data_directory):
        with lzma.open(path, "rt", encoding="utf-8") as file:
            yield from file


def _compute_sentence_key(tokens: list[str]) -> str:
    """Return a key that ignores case, spacing and punctuation."""
    return "".join(filter(str.isalnum, "".join(tokens).lower()))


def _read_test_sentence_keys(data_directory: Path) -> set[str]:
    blocks = (
        block
        for path in data_directory.glob("ner/wikineural-*.conllu")
        for block in path.read_text(encoding="utf-8").strip().split("\n\n")
    )
    return {_compute_sentence_key([row.split("\t")[1] for row in block.split("\n")]) for block in blocks}


def _sample_sentences(data_directory: Path) -> Iterator[list[str]]:
    """Yield shuffled unique sentences: all with a non-initial capitalized token, and 1/8 of the others."""
    paragraphs = [line for line in iter_article_lines(data_directory) if len(line) > 80]
    rng = random.Random(0)
    rng.shuffle(paragraphs)
    tokenizer = TaggerTokenizer()
    excluded_keys = _read_test_sentence_keys(data_directory)
    for paragraph in paragraphs:
        for tokens in tokenizer.split_sentences(paragraph):
            has_capital = any(token[0].isupper() for token in tokens[1:])
            key = _compute_sentence_key(tokens)
            if 4 <= len(tokens) <= 40 and key not in excluded_keys and (has_capital or rng.random() < 1 / 8):
                excluded_keys.add(key)
                yield tokens


def label_sentences(data_directory: Path, output_path: Path, sentence_count: int) -> None:
    """Write `sentence_count` tagged sentences, rounded up to `SORT_BUFFER_SIZE`, to `output_path`."""
    import torch
    from transformers import AutoModelForTokenClassification, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(TEACHER_MODEL)
    model = AutoModelForTokenClassification.from_pretrained(TEACHER_MODEL).to(torch.bfloat16).eval()
    sentences = _sample_sentences(data_directory)
    with output_path.open("w", encoding="utf-8") as file, torch.inference_mode():
        for _ in range(0, sentence_count, SORT_BUFFER_SIZE):
            buffer = list(islice(sentences, SORT_BUFFER_SIZE))
            buffer.sort(key=lambda tokens: len(tokenizer.tokenize(" ".join(tokens))))
            for batch in batched(buffer, BATCH_SIZE, strict=False):
                inputs = tokenizer(list(batch), is_split_into_words=True, padding=True, return_tensors="pt")
                classes = model(**inputs).logits.argmax(-1).tolist()
                for row, tokens in enumerate(batch):
                    # Reversed, so that each word takes the class of its first subword.
                    word_classes = dict(reversed(list(zip(inputs.word_ids(row), classes[row], strict=True))))
                    for index, token in enumerate(tokens):
                        file.write(f"{token}\t{model.config.id2label[word_classes.get(index, 0)]}\n")
                    file.write("\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data_directory", type=Path)
    parser.add_argument("output_path", type=Path)
    parser.add_argument("--sentences", type=int, default=400_000)
    arguments = parser.parse_args()
    label_sentences(arguments.data_directory, arguments.output_path, arguments.sentences)
