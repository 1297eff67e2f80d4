from wordscope.core.tagging.data.sentences import Sentences
from wordscope.core.tagging.data.tokenizer import TaggerTokenizer


def create_tokenizer(*lines):
    return TaggerTokenizer.from_sentences(Sentences.from_token_lists(line.split() for line in lines))


def test_splits_of_the_training_data_extend_to_unseen_words():
    tokenizer = create_tokenizer("他 在 北京 大学 读书", "她 在 清华 大学 教书")
    assert tokenizer.split_tokens("他在复旦大学读书") == ["他", "在", "复旦", "大学", "读书"]


def test_words_that_the_training_data_keeps_whole_are_not_split():
    tokenizer = create_tokenizer("他 在 北京大学 读书", "她 在 清华大学 教书")
    assert tokenizer.split_tokens("他在复旦大学读书") == ["他", "在", "复旦大学", "读书"]
