"""An ordered list of distinct words, with lookup, spelling suggestions and search."""

import re
import unicodedata
from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from operator import itemgetter
from typing import Any

from wordscope.core.errors import InputError, MissingScriptError, SplitWordError, UnknownWordError
from wordscope.core.messages import Message
from wordscope.core.progress import Progress
from wordscope.core.utils.caching import shared_property
from wordscope.core.utils.parallel import split_range
from wordscope.core.writing_systems import detect_script, get_script_name, list_covered_scripts

# Processing in blocks allows an early exit and releases the GIL regularly.
_BLOCK_WORDS = 50_000
_SUGGESTION_BLOCK_WORDS = 10_000
_MAX_SUGGESTION_WORDS = 200_000
# The word lengths from which a suggestion may be 2 and 3 edits away.
_EDIT_DISTANCE_LENGTHS = (5, 9)
# A few linear scans cost less than building the index.
_MAX_LINEAR_SCANS = 4
_SUM_SEPARATOR = " + "
# A namespace, as in /c/en/cat or en:cat, and a tag, as in cat_NOUN, cat|NN, cat-n or cat.n.01.
_KEY_PREFIX = r"(?:.*[/:])?"
_KEY_SUFFIX = r"(?:[_-](?:[A-Z$]+|[nvjar]|noun|verb|adj|adv)|[|#%/].+|\.[nvars]\.\d+)"


def _fold_word(word: str) -> str:
    """Return `word` in NFC and lower case, with "_" for spaces. "ı" and "i" stay distinct."""
    return unicodedata.normalize("NFC", word).replace("İ", "i").lower().replace(" ", "_")


def _is_irregular(word: str) -> bool:
    """Return whether `word` has mixed case, as "iPhone" does, or is not in NFC."""
    has_regular_case = word.islower() or word.istitle() or word.isupper() or word == word.lower()
    return not (has_regular_case and (word.isascii() or unicodedata.is_normalized("NFC", word)))


class Vocabulary:
    """Distinct words in row order, which in most models is descending frequency."""

    tokenizer_json = ""

    def __init__(self, words: Iterable[str]) -> None:
        self.words = list(words)
        self._lookup_count = 0

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __getitem__(self, row: Any) -> str:
        return self.words[int(row)]

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and self.find_row(word) is not None

    @property
    def stored_words(self) -> list[str]:
        """The words as files store them, which for a token table are its raw tokens."""
        return self.words

    def truncate(self, word_count: int) -> Vocabulary:
        """Return the vocabulary of the first `word_count` words."""
        return Vocabulary(self.words[:word_count])

    def append_words(self, words: Sequence[str]) -> Vocabulary:
        """Return a vocabulary that has `words` after those of this one."""
        return Vocabulary([*self.words, *words])

    def get_words(self, rows: Iterable[Any]) -> list[str]:
        """Return the word of each of `rows`."""
        return [self.words[row] for row in rows]

    @shared_property
    def index(self) -> dict[str, int]:
        """The row of each word, by exact spelling."""
        index: dict[str, int] = {}
        for block in split_range(len(self), _BLOCK_WORDS):
            index.update(zip(self.words[block], range(block.start, block.stop), strict=True))
        return index

    def _find_exact_row(self, word: str) -> int | None:
        self._lookup_count += 1
        if self._lookup_count > _MAX_LINEAR_SCANS or "index" in self.__dict__:
            return self.index.get(word)
        try:
            return self.words.index(word)
        except ValueError:
            return None

    @shared_property
    def _irregular_index(self) -> dict[str, int]:
        """The first row of each folded word that the variants of `find_row` do not reach."""
        index: dict[str, int] = {}
        for row, word in enumerate(self.words):
            if _is_irregular(word):
                index.setdefault(_fold_word(word), row)
        return index

    def find_row(self, word: str) -> int | None:
        """Return the row of `word`, else of a variant in Unicode form, case, "_" or padding, else None."""
        if (row := self._find_exact_row(word)) is not None:
            return row
        normalized = unicodedata.normalize("NFC", word.strip()).replace("’", "'")
        folded = _fold_word(normalized)
        variants = [normalized, unicodedata.normalize("NFD", normalized)]
        for form in (normalized, normalized.replace(" ", "_")):
            cases = (form, form.replace("İ", "i").lower(), form.capitalize(), form.title(), form.upper())
            variants += [variant for variant in cases if _fold_word(variant) == folded]
        variants += [f" {normalized}", f"{normalized} ", f" {normalized} "]
        for variant in dict.fromkeys(variants):
            if variant != word and (row := self._find_exact_row(variant)) is not None:
                return row
        return self._irregular_index.get(folded)

    def _split_into_rows(self, word: str) -> tuple[int, ...]:
        """Return the rows of the parts of `word`, which has no row of its own, or ()."""
        rows = [self.find_row(part) for part in word.split(_SUM_SEPARATOR)] if _SUM_SEPARATOR in word else []
        return () if None in rows else tuple(row for row in rows if row is not None)

    def find_rows(self, word: str) -> tuple[int, ...]:
        """Return the rows whose mean is `word`: its own, its tokens', those of "new + york", or none."""
        row = self.find_row(word)
        return self._split_into_rows(word) if row is None else (row,)

    def find_answer_rows(self, expected: str, input_words: Iterable[str]) -> list[int]:
        """Return the row of `expected`, and its row in any letter case that lookup gave `input_words`."""
        spellings = [expected]
        for word in map(str.strip, input_words):
            if (row := self.find_row(word)) is not None and self.words[row] != word:
                conversions = (str.lower, str.title, str.upper)
                spellings += [
                    convert(expected) for convert in conversions if convert(word) == self.words[row]
                ][:1]
        return self.resolve_words(spellings)[0]

    def get_row(self, word: str) -> int:
        """Return `find_row(word)`, or raise `UnknownWordError` with suggestions."""
        if (row := self.find_row(word)) is None:
            raise self.create_unknown_word_error(word)
        return row

    def get_rows(self, word: str) -> tuple[int, ...]:
        """Return `find_rows(word)`, or raise `UnknownWordError` with suggestions."""
        if not (rows := self.find_rows(word)):
            raise self.create_unknown_word_error(word)
        return rows

    def get_label(self, word: str) -> str:
        """Return the model's spelling of `word`, or `word` itself if it is the mean of several rows."""
        rows = self.get_rows(word)
        return self.words[rows[0]] if len(rows) == 1 else word.strip()

    def resolve_labels(self, words: Iterable[str]) -> tuple[list[str], list[str]]:
        """Return the distinct labels of the `words` that have a vector, and the other words."""
        is_known = {word: bool(self.find_rows(word)) for word in words}
        labels = dict.fromkeys(self.get_label(word) for word in is_known if is_known[word])
        return list(labels), [word for word in is_known if not is_known[word]]

    @shared_property
    def _covered_scripts(self) -> frozenset[str]:
        return list_covered_scripts(self.words)

    def find_missing_script(self, word: str) -> str:
        """Return the script of `word` if the vocabulary is written in other scripts, else ""."""
        script = detect_script(word)
        return script if script and self._covered_scripts and script not in self._covered_scripts else ""

    def create_unknown_word_error(self, word: str) -> UnknownWordError:
        """Return the error for `word`, which names its script if that is the cause."""
        if rows := self.find_rows(word):
            return SplitWordError(word, self.get_words(rows))
        if script := self.find_missing_script(word):
            return MissingScriptError(word, script, get_script_name(script))
        suggestions = [*self._suggest_decorated_keys(word), *self._suggest_sums(word)]
        return UnknownWordError(word, suggestions or self.suggest_spellings(word))

    def check_text_script(self, text: str) -> MissingScriptError | None:
        """Return the error for the words of `text` that a tagger with this vocabulary cannot read, if any.

        Raises it instead if they are most of the text.
        """
        words = re.findall(r"[^\W\d_]+", text)
        missing_words = [word for word in words if self.find_missing_script(word) and word not in self]
        if not missing_words:
            return None
        script = self.find_missing_script(missing_words[0])
        error = MissingScriptError(" ".join(missing_words), script, get_script_name(script), "tagger")
        # UTF-8 lengths weigh a Chinese character as three Latin letters.
        if 2 * len("".join(missing_words).encode()) > len("".join(words).encode()):
            raise error
        return error

    def describe_lookups(self, words: Iterable[str], max_count: int = 5) -> list[Message]:
        """Return a note for each of up to `max_count` `words` that find another spelling or several rows."""
        notes = []
        for word in dict.fromkeys(map(str.strip, words)):
            labels = self.get_words(rows := self.find_rows(word))
            if len(rows) > 1:
                notes.append(Message("“{word}” is the mean of {parts}.", word=word, parts=", ".join(labels)))
            elif rows and unicodedata.normalize("NFC", labels[0]) != unicodedata.normalize("NFC", word):
                notes.append(Message("Using “{entry}” for “{word}”.", entry=labels[0], word=word))
        if (omitted_count := len(notes) - max_count) > 0:
            notes[max_count:] = [Message("Other such words: {count:,}.", count=omitted_count)]
        return notes

    def report_lookups(self, words: Iterable[str], progress: Progress) -> None:
        """Report each note of `describe_lookups` as a warning."""
        for note in self.describe_lookups(words):
            progress.report_warning(note)

    def resolve_words(self, words: Iterable[str]) -> tuple[list[int], list[str]]:
        """Return the distinct rows of the known `words`, and the unknown words."""
        rows_by_word = {word: self.find_row(word) for word in words}
        rows = dict.fromkeys(row for row in rows_by_word.values() if row is not None)
        return list(rows), [word for word, row in rows_by_word.items() if row is None]

    @shared_property
    def _decorated_words(self) -> list[str]:
        """The entries that can have a namespace or a tag, each of which needs a separator character."""
        return [entry for entry in self.words if not entry.isalnum()]

    def _suggest_decorated_keys(self, word: str, count: int = 5) -> list[str]:
        """Return up to `count` entries that are `word` with a namespace or a tag."""
        stem = _fold_word(word.strip())
        if not stem:
            return []
        pattern = re.compile(f"{_KEY_PREFIX}(?i:{re.escape(stem)}){_KEY_SUFFIX}?")
        candidates = (entry for entry in self._decorated_words if stem in entry.lower())
        return list(islice(filter(pattern.fullmatch, candidates), count))

    def _suggest_sums(self, phrase: str) -> list[str]:
        """Return the entry of `phrase` with another separator, and the sum of its words, if they exist."""
        parts = re.split(r"[\s_-]+", phrase.strip())
        if len(parts) < 2:
            return []
        suggestions = self.get_words(self.resolve_words(separator.join(parts) for separator in "_-")[0])
        if rows := Vocabulary._split_into_rows(self, _SUM_SEPARATOR.join(parts)):
            suggestions.insert(0, _SUM_SEPARATOR.join(self.get_words(rows)))
        return suggestions

    def suggest_spellings(self, word: str, count: int = 5) -> list[str]:
        """Return up to `count` words within a small edit distance of `word`, nearest first."""
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        max_distance = 1 + bisect(_EDIT_DISTANCE_LENGTHS, len(word))
        find_matches = partial(
            process.extract, word.lower(), scorer=OSA.distance, limit=count, score_cutoff=max_distance
        )
        blocks = split_range(min(len(self), _MAX_SUGGESTION_WORDS), _SUGGESTION_BLOCK_WORDS)
        matches = [match for block in blocks for match in find_matches(self.words[block])]
        return [suggestion for suggestion, _, _ in sorted(matches, key=itemgetter(1))[:count]]

    @shared_property
    def _search_blocks(self) -> list[tuple[Any, Any, bytes]]:
        """For each block: an Arrow array of its words, its lowercase copy, and the bytes of that copy."""
        import pyarrow as pa
        import pyarrow.compute as pc

        arrays = (pa.array(self.words[block], pa.string()) for block in split_range(len(self), _BLOCK_WORDS))
        pairs = ((words, pc.utf8_lower(words)) for words in arrays)
        return [(words, lowercase, lowercase.buffers()[2].to_pybytes()) for words, lowercase in pairs]

    def build_indexes(self, progress: Progress | None = None) -> None:
        """Build the lookup and search indexes now instead of on first use."""
        for name in ("index", "_search_blocks", "_decorated_words", "_irregular_index", "_covered_scripts"):
            getattr(self, name)
            (progress or Progress()).raise_if_cancelled()

    def search_words(self, text: str, count: int = 12) -> Sequence[str]:
        """Return up to `count` words: `text` itself, prefix matches, then substring matches, ignoring case.

        `text` between slashes, such as /^un.*able$/, is a regular expression; an invalid one raises
        `InputError`.
        """
        import pyarrow as pa
        import pyarrow.compute as pc

        if not text:
            return []
        results = {} if (row := self.find_row(text)) is None else {self.words[row]: None}
        is_regex = len(text) > 2 and text[0] == text[-1] == "/"
        pattern = text[1:-1] if is_regex else text.lower()
        for match_words in [pc.match_substring_regex] if is_regex else [pc.starts_with, pc.match_substring]:
            # A word of several tokens precedes the fragments that contain it.
            if match_words is pc.match_substring and not results and (rows := self.find_rows(text)):
                results[self.words[rows[0]] if len(rows) == 1 else text] = None
            for words, lowercase, lowercase_bytes in self._search_blocks:
                if len(results) >= count:
                    break
                # One search of the block's bytes is faster than a test of each word.
                if not (is_regex or pattern.encode(errors="replace") in lowercase_bytes):
                    continue
                try:
                    mask = match_words(words if is_regex else lowercase, pattern)
                except pa.ArrowInvalid as error:
                    raise InputError(
                        "Cannot search for {text}: {reason}", text=text, reason=str(error)
                    ) from None
                results.update(dict.fromkeys(words.filter(mask)[:count].to_pylist()))
        return list(results)[:count]
