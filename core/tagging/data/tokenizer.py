"""Sentence splitting and tokenization that follow the conventions of a tagger's training data."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
import regex

from wordscope.core.messages import Message
from wordscope.core.progress import Progress
from wordscope.core.tagging.data.segmentation import apply_split_rules, learn_split_rules
from wordscope.core.tagging.data.sentences import Sentences

_ABBREVIATIONS = frozenset(
    "Mr. Mrs. Ms. Dr. Prof. St. Mt. Ft. Jr. Sr. Gen. Col. Lt. Sgt. Capt. Rev. Sen. Rep. Gov. "  # noqa: SIM905
    "Inc. Ltd. Co. Corp. Bros. Ph.D. vs.".split()
)
_WORD_CHAR = r"[\p{L}\p{M}\p{N}_]"
# \X alone rescans a run of regional indicators (flags) for each pair.
_GRAPHEME = r"\p{Regional_Indicator}{2}(?=\p{Regional_Indicator})|(?=\S)\X"
_CLITIC_PATTERN = regex.compile(r"(.+?)(n['’]t|['’](?:s|re|ve|ll|d|m))", regex.IGNORECASE)
_HYPHENATED_PATTERN = regex.compile(r"\p{L}+(?:-\p{L}+)+")
_TERMINATORS = frozenset(".!?。！？")
_CLOSING_MARKS = frozenset(")]”’」』")
_CHARACTER_LEVEL_FRACTION = 0.99
_MAX_ABBREVIATION_LENGTH = 5
_PROGRESS_INTERVAL_CHARACTERS = 10_000


def _find_abbreviations(sentences: Sentences, counts: Counter[str]) -> tuple[set[str], set[str]]:
    """Return the abbreviations that include their period in `sentences`, and those split from it."""
    ids = sentences.token_ids
    is_period = np.array([word == "." for word in sentences.words], bool)[ids]
    is_word = np.array([word[:1].isalnum() for word in sentences.words], bool)[ids]
    is_inner_period = is_period[1:-1] & is_word[2:] & ~sentences.is_sentence_start[2:]
    split_counts = Counter(sentences.words[word_id] + "." for word_id in ids[:-2][is_inner_period].tolist())
    dotted = {word for word in counts if word.endswith(".") and word[:-1].replace(".", "").isalpha()}
    # "May." must not become an abbreviation because of one token whose period was not split off.
    joined = {word for word in dotted if counts[word] >= counts[word[:-1]]} | _ABBREVIATIONS
    split = {
        word
        for word, count in split_counts.items()
        if count > counts[word]
        and (word in _ABBREVIATIONS or (_is_short_name(word[:-1]) and count > max(counts[word[:-1]] / 2, 1)))
    }
    return joined - split, split


def _is_short_name(word: str) -> bool:
    return len(word) <= _MAX_ABBREVIATION_LENGTH and word.istitle() and word.isalpha()


@dataclass(frozen=True)
class TaggerTokenizer:
    """A tokenizer whose fields are the conventions in which labeled datasets differ."""

    abbreviations: tuple[str, ...] = tuple(sorted(_ABBREVIATIONS))
    split_hyphens: bool = False
    split_clitics: bool = True
    split_han: bool = True
    split_abbreviations: tuple[str, ...] = ()  # Their period is a token, but does not end a sentence.
    split_characters: bool = False
    split_rules: tuple[tuple[str, int], ...] = ()  # See `segmentation`.

    @classmethod
    def from_sentences(cls, sentences: Sentences) -> TaggerTokenizer:
        """Infer the conventions of the tokenized `sentences`."""
        counts = +Counter(dict(zip(sentences.words, sentences.count_words().tolist(), strict=True)))
        abbreviations, split_abbreviations = _find_abbreviations(sentences, counts)
        # Latin words and numbers decide: data that splits Han characters may keep them whole.
        ascii_counts = [(word, count) for word, count in counts.items() if word.isascii() and word.isalnum()]
        deciding_counts = ascii_counts or counts.items()
        single_count = sum(count for word, count in deciding_counts if len(word) == 1)
        is_character_level = single_count > _CHARACTER_LEVEL_FRACTION * sum(n for _, n in deciding_counts)
        has_words = sum(count for word, count in counts.items() if len(word) > 1) > counts.total() / 100
        hyphenated = (word for word in counts if "-" in word and _HYPHENATED_PATTERN.fullmatch(word))
        possessives = (word for word in counts if len(word) > 2 and word.endswith(("'s", "’s")))
        has_han_words = bool(regex.search(r"\p{Han}{2}", " ".join(counts)))
        return cls(
            abbreviations=tuple(sorted(abbreviations)),
            split_hyphens=counts["-"] > 4 * sum(counts[word] for word in hyphenated),
            split_clitics=counts["'s"] + counts["’s"] >= sum(counts[word] for word in possessives),
            split_han=not has_han_words,
            split_abbreviations=tuple(sorted(split_abbreviations)),
            split_characters=is_character_level and not has_words,
            split_rules=learn_split_rules(sentences) if has_han_words else (),
        )

    @cached_property
    def _split_offsets(self) -> dict[str, int]:
        return dict(self.split_rules)

    @cached_property
    def _pattern(self) -> regex.Pattern[str]:
        """Each alternative that can fail has a bounded length or a unique start, so matching is linear."""
        if self.split_characters:
            return regex.compile(_GRAPHEME)
        joiners = "'’&" if self.split_hyphens else "'’&-"
        letter = rf"(?:(?!\p{{Han}}){_WORD_CHAR})"
        return regex.compile(
            r"https?://\S*[\w/]|[\w.+-]{1,64}@\w+(?:\.\w+)+|[@#]\w+"
            rf"|(?:\L<abbreviations>|(?:\p{{L}}\.){{2,32}}|(?!I\.)\p{{Lu}}\.(?=\s\p{{Lu}}))(?!{_WORD_CHAR})"
            rf"|\p{{Han}}{{1,10000}}|{letter}+(?:(?:[{joiners}]|(?<=\d)[.,:](?=\d)){letter}+)*|\.{{2,}}|--+"
            rf"|{_GRAPHEME}",
            abbreviations=[*self.abbreviations, *self.split_abbreviations] or ["Mr."],
        )

    def split_tokens(self, text: str) -> list[str]:
        """Return the tokens of `text`."""
        return list(chain.from_iterable(map(self._split_word, self._pattern.findall(text))))

    def _split_word(self, word: str) -> Sequence[str]:
        if word.isascii() and word.isalnum():
            return (word,)
        if word in self.split_abbreviations:
            return word[:-1], "."
        if regex.match(r"\p{Han}", word):
            if self.split_han:
                return list(word)
            import rjieba

            return [part for cut in rjieba.cut(word) for part in apply_split_rules(cut, self._split_offsets)]
        match = _CLITIC_PATTERN.fullmatch(word) if self.split_clitics else None
        return match.groups() if match else (word,)

    def split_sentences(self, text: str, progress: Progress | None = None) -> list[list[str]]:
        """Tokenize `text`, ending a sentence at a line break or a terminator with no lowercase word next."""
        progress = progress or Progress()
        next_report_offset = 0

        def iter_words(line: str, line_offset: int) -> Iterator[str]:
            nonlocal next_report_offset
            for match in self._pattern.finditer(line):
                if (offset := line_offset + match.start()) >= next_report_offset:
                    progress.report_step(Message("Tokenizing"), offset / len(text))
                    next_report_offset = offset + _PROGRESS_INTERVAL_CHARACTERS
                yield match[0]

        sentences: list[list[str]] = []
        line_offset = 0
        for line in text.splitlines():
            sentence: list[str] = []
            is_terminated = is_quoted = False
            for word in iter_words(line, line_offset):
                is_trailing = word in _CLOSING_MARKS or word in _TERMINATORS or (word == '"' and is_quoted)
                # In character-level data, the period of "3.5" is a token.
                is_decimal = self.split_characters and word.isdigit() and sentence[-1:] == ["."]
                if is_terminated and not (is_trailing or is_decimal or word[0].islower() or word == ","):
                    sentences.append(sentence)
                    sentence = []
                is_terminated = word in _TERMINATORS or (is_terminated and is_trailing)
                is_quoted ^= word == '"'
                sentence += self._split_word(word)
            if sentence:
                sentences.append(sentence)
            line_offset += len(line) + 1
        return sentences
