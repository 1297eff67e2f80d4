"""A word vector as a weighted sum of senses, sense induction by sparse coding, and the pseudoword test."""

from collections.abc import Iterator

from scripts.tours.step import Demo, TourStep, list_words
from wordscope.app.model.states.analogy import AnalogyState
from wordscope.app.model.states.map import MapState
from wordscope.app.model.states.senses import PseudowordState, SensesState
from wordscope.app.model.view import SAMPLE_CORPUS_NAME
from wordscope.core.analysis.senses.decomposition import Senses, senses
from wordscope.core.analysis.senses.dictionary import get_dictionary
from wordscope.core.analysis.senses.pseudoword import run_pseudoword_experiment
from wordscope.core.embedding.queries import ask, neighbors

_SENSES_STATE = SensesState(words_per_sense=5)


def _collect_sense_words(decomposition: Senses) -> set[str]:
    return {word for sense in decomposition.senses for word in sense.words}


def generate_steps(demo: Demo) -> Iterator[TourStep]:
    yield from _generate_polysemy_steps(demo)
    yield from _generate_induction_steps(demo)
    yield _create_pseudoword_step(demo)


def _generate_polysemy_steps(demo: Demo) -> Iterator[TourStep]:
    embedding = demo.load_asset("vectors")
    word, computer_word, natural_word = demo.select_example(
        ("mouse", "keyboard", "cat"), ("苹果", "微软", "水果")
    )
    state = MapState(source="near", neighbor_count=25, show_analogy=False)
    neighbor_words = set(list_words(neighbors(embedding, word, state.neighbor_count)))
    yield TourStep(
        demo.create_view(state, maximized="plot", selected_word=word),
        (
            "Polysemy: one vector, several senses",
            "A static embedding gives a word one vector, however many senses it has. So the neighbours of "
            f"*{word}* mix them: *{computer_word}* and *{natural_word}*.",
            "search for apple, or java.",
        ),
        (
            "一词多义：一个向量，多个义项",
            f"不管有几个义项，静态词向量都只给每个词一个向量。所以“{word}”的近邻混合了多个义项："
            f"既有“{computer_word}”，也有“{natural_word}”。",
            "搜索“小米”或“火箭”。",
        ),
        {"both are neighbors": {computer_word, natural_word} <= neighbor_words},
    )

    query = f"{word} - 0.6 {computer_word}"
    answer_words = set(list_words(ask(embedding, query).matches))
    yield TourStep(
        demo.create_view(AnalogyState(), maximized="ranking_chart", selected_word=word, query=query),
        (
            "Subtract one sense",
            r"If $v \approx \alpha_1 v_1 + \alpha_2 v_2$, "
            "a weighted sum of senses, we can subtract one. Take "
            f"some *{computer_word}* from *{word}*: the computer words drop out.",
            "type mouse - rat.",
        ),
        (
            "减去一个义项",
            r"如果词向量是各义项的加权和 $v \approx \alpha_1 v_1 + \alpha_2 v_2$，就可以减掉其中一个。"
            f"从“{word}”里减去一些“{computer_word}”，电脑类的词就不见了。",
            "输入“苹果 - 水果”。",
        ),
        {
            "the other sense remains": natural_word in answer_words,
            "computer words drop out": answer_words.isdisjoint({"cursor", "joystick", "苹果电脑", "ipad"}),
        },
    )


def _generate_induction_steps(demo: Demo) -> Iterator[TourStep]:
    embedding = demo.load_asset("vectors")
    atom_count = len(get_dictionary(embedding).atoms)
    word, first_word, second_word = demo.select_example(
        ("java", "sumatra", "programming_language"), ("小米", "高粱", "阿里巴巴")
    )
    sense_words = _collect_sense_words(senses(embedding, word, _SENSES_STATE.words_per_sense))
    yield TourStep(
        demo.create_view(_SENSES_STATE, maximized="sense_list", selected_word=word),
        (
            "Sense induction by sparse coding",
            f"Each vector is rebuilt from a few of {atom_count:,} shared directions, called **atoms**. "
            f"Without supervision, *{word}* gets one near *{first_word}* and one near *{second_word}*.",
            "type bank, or bass.",
        ),
        (
            "用稀疏编码归纳义项",
            f"所有词共用 {atom_count:,} 个方向，称为**原子**，每个向量只用其中几个来重构。"
            f"无需任何监督，“{word}”就分出了“{first_word}”和“{second_word}”两类义项。",
            "输入“火箭”或“窗口”。",
        ),
        {"both senses are induced": {first_word, second_word} <= sense_words},
    )

    word, first_word, second_word = demo.select_example(("rock", "punk", "granitic"), ("花", "耗时", "花朵"))
    decomposition = senses(embedding, word, _SENSES_STATE.words_per_sense)
    first, second = decomposition.senses[:2]
    yield TourStep(
        demo.create_view(_SENSES_STATE, hidden=["suggestion_list", "strip_chart"], selected_word=word),
        (
            "Senses have weights",
            f"In *{word}*, the sense of *{first_word}* has weight {first.weight:.2f}, and that of "
            f"*{second_word}* {second.weight:.2f}. All {len(decomposition.senses)} atoms reconstruct "
            f"{decomposition.explained_fraction:.0%} of the squared norm; the smallest are often noise.",
            "type court, and find its royal sense.",
        ),
        (
            "义项各有权重",
            f"在“{word}”里，“{first_word}”这个义项的权重是 {first.weight:.2f}，“{second_word}”是 "
            f"{second.weight:.2f}。{len(decomposition.senses)} 个原子重构了范数平方的 "
            f"{decomposition.explained_fraction:.0%}，权重小的往往只是噪声。",
            "输入“分子”，找出指人的那个义项。",
        ),
        {"the senses are in this order": first_word in first.words and second_word in second.words},
    )

    word, frequent_word, missed_words = demo.select_example(
        ("spring", "summer", {"water", "fountain", "aquifer", "groundwater"}),
        ("粉丝", "微博", {"面条", "米粉", "食材", "豆腐", "煮熟", "大蒜"}),
    )
    decomposition = senses(embedding, word, 20)
    yield TourStep(
        demo.create_view(_SENSES_STATE, maximized="sense_list", selected_word=word),
        (
            "A sense can be missed",
            "Here *spring* is the season, and no atom stands for a source of water. Induced senses are "
            "evidence about this model, not a complete sense inventory.",
            "judge each sense of mercury.",
        ),
        (
            "义项也会遗漏",
            "这里的“粉丝”指的是追星的人，没有一个原子代表那种食物。"
            "归纳出的义项反映的是这个模型，不是完整的义项清单。",
            "逐个判断“杜鹃”的义项是否合理。",
        ),
        {
            "the first sense is the frequent one": frequent_word in decomposition.senses[0].words,
            "the other sense is missed": _collect_sense_words(decomposition).isdisjoint(missed_words),
        },
    )


def _create_pseudoword_step(demo: Demo) -> TourStep:
    cat, bread = demo.select_example(("cat", "bread"), ("猫", "面包"))
    pseudoword = run_pseudoword_experiment(demo.load_asset("corpus", SAMPLE_CORPUS_NAME), cat, bread)
    recovered_senses = {word.sense_index for word in pseudoword.source_words} - {None}
    return TourStep(
        demo.create_view(PseudowordState(first_word=cat, second_word=bread), selected_word=cat),
        (
            "The pseudoword test",
            f"Merge *{cat}* and *{bread}* into one pseudoword, and train. Its vector has cosine "
            f"{pseudoword.cosine:.2f} to their frequency-weighted sum, and both are recovered as senses.",
            "merge king with the more frequent water.",
        ),
        (
            "伪词测试",
            f"把“{cat}”和“{bread}”合并成一个伪词再训练。伪词向量与两者按词频加权之和的余弦是 "
            f"{pseudoword.cosine:.2f}，而且两个词都作为义项被还原出来。",
            "把“国王”和词频更高的“水”合并。",
        ),
        {
            "the vector is the weighted sum": pseudoword.cosine > 0.95,
            "both words are recovered": len(recovered_senses) == 2,
        },
    )
