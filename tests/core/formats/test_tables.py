"""The roles of columns in tables of vectors, as pandas, R and Arrow write them."""

import csv
import json
import zipfile
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest
from pyarrow import parquet

from wordscope.core.embedding.embedding import Embedding
from wordscope.core.embedding.metadata import format_value, is_numeric, list_values
from wordscope.core.errors import ChoiceError, InputError
from wordscope.core.formats import list_dropped_parts, list_input_files, list_output_files, load, save
from wordscope.core.io.tables.roles import RolesError

WORDS = ["cat", "NA", "New York", 'say "hi"', "007", "词"]
ROWS = "cat,0.9,0.1,0.2\ndog,0.8,0.2,0.25\nNA,-0.7,0.6,0.1\n"
VECTORS = np.float32([[0.9, 0.1, 0.2], [0.8, 0.2, 0.25], [-0.7, 0.6, 0.1]])


def write_delimited(path, rows, **dialect):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, **dialect).writerows(rows)


def list_rows(table):
    return [list(row) for row in zip(*table.values(), strict=True)]


def write_pandas(path, table, separator=","):
    rows = [[index, *row] for index, row in enumerate(list_rows(table))]
    write_delimited(path, [["", *table], *rows], delimiter=separator)


def write_r(path, table, separator=" ", decimal_point="."):
    """Write as write.table does: quoted text, quoted row names, and a header without a name for them."""

    def format_cell(value):
        if isinstance(value, str):
            return '"' + value.replace('"', '\\"' if separator == " " else '""') + '"'
        return str(value).replace(".", decimal_point)

    rows = [list(table), *([str(index), *row] for index, row in enumerate(list_rows(table), 1))]
    path.write_text("".join(separator.join(map(format_cell, row)) + "\n" for row in rows), "utf-8")


def write_parquet(path, table):
    parquet.write_table(pa.table(table | {"__index_level_0__": range(len(list_rows(table)))}), path)


def write_json_lines(path, table):
    records = (dict(zip(table, row, strict=True)) for row in list_rows(table))
    path.write_text("".join(json.dumps(record) + "\n" for record in records))


WRITERS = {
    "pandas.csv": write_pandas,
    "pandas.tsv": lambda path, table: write_pandas(path, table, "\t"),
    "pandas.txt": lambda path, table: write_pandas(path, table, " "),
    "bare.csv": lambda path, table: write_delimited(path, [list(table), *list_rows(table)]),
    "r.txt": write_r,
    "r.csv": lambda path, table: write_r(path, table, ";", ","),
    "table.parquet": write_parquet,
    "table.jsonl": write_json_lines,
}


def make_random_table(rng, allows_lists):
    """Return shuffled columns, the vectors in them, and the options that name their roles."""
    row_count = len(WORDS)
    vectors = rng.normal(size=(row_count, rng.integers(2, 12))).round(4)
    word_name = str(rng.choice(["word", "Token", "title", "text", "product"]))
    if allows_lists and rng.random() < 0.3:
        vector_columns = {str(rng.choice(["embedding", "values"])): vectors.tolist()}
    else:
        stem = rng.choice(["", "d", "V", "dim_", "emb", "topic"])
        start = rng.integers(2)
        vector_columns = {f"{stem}{start + index}": values.tolist() for index, values in enumerate(vectors.T)}
    extras = {
        "count": rng.integers(1, 5000, row_count).tolist(),
        "confidence": rng.random(row_count).round(3).tolist(),
        "price": rng.uniform(1, 99, row_count).round(2).tolist(),
        "category": rng.choice(["a", "b"], row_count).tolist(),
        "url": [f"page/{index}" for index in range(row_count)],
        "id": (100 + rng.permutation(row_count)).tolist(),
    }
    extras = {name: values for name, values in extras.items() if rng.random() < 0.5}
    table = {word_name: WORDS} | vector_columns | extras
    table = {name: table[name] for name in rng.permutation(list(table)).tolist()}
    return table, vectors, extras, {"word_column": word_name, "vector_columns": ",".join(vector_columns)}


@pytest.mark.parametrize("name", WRITERS)
def test_random_table_gives_same_vectors_or_a_question(tmp_path, name):
    question_count = 0
    for seed in range(40):
        rng = np.random.default_rng(seed)
        table, vectors, extras, options = make_random_table(rng, not name.startswith("r."))
        WRITERS[name](path := tmp_path / name, table)
        try:
            embedding = load(path)
        except RolesError:
            question_count += 1
            embedding = load(path, **options)
        assert embedding.words == WORDS, seed
        np.testing.assert_array_equal(embedding.vectors, np.float32(vectors))
        assert {name: list_values(values) for name, values in embedding.columns.items()} == extras, seed
    assert question_count < 10


LAYOUTS = {
    "index first and word last.csv": ",0,1,2,word\n0,.9,.1,.2,cat\n1,.8,.2,.25,dog\n2,-.7,.6,.1,NA\n",
    "index without header.csv": "".join(f"{index},{row}\n" for index, row in enumerate(ROWS.split())),
    "spaced pandas.txt": " 0 1 2\n" + ROWS.replace(",", " "),
    "r.txt": '"V1" "V2" "V3"\n"cat" 0.9 0.1 0.2\n"dog" 0.8 0.2 0.25\n"NA" -0.7 0.6 0.1\n',
    "transposed.csv": ",cat,dog,NA\n0,0.9,0.8,-0.7\n1,0.1,0.2,0.6\n2,0.2,0.25,0.1\n",
    "numpy cells.csv": 'name,v\ncat,"[0.9 0.1\n 0.2]"\ndog,[0.8  0.2  0.25]\nNA,[-0.7  0.6  0.1]\n',
    "bare lists.tsv": "cat\t0.9,0.1,0.2\ndog\t0.8,0.2,0.25\nNA\t-0.7,0.6,0.1\n",
    "named dimensions.csv": "word,valence,arousal,dominance\n" + ROWS,
    "uncounted unk.txt": "2 3\n" + ROWS.replace(",", " ").replace("NA", "<unk>"),
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_unambiguous_layout_opens_without_question(load_content, name):
    embedding = load_content(LAYOUTS[name], name)
    assert embedding.words == ["cat", "dog", "<unk>" if "unk" in name else "NA"]
    np.testing.assert_array_equal(embedding.vectors, VECTORS)
    assert not embedding.columns


def test_integer_ids_beside_row_index_are_words(load_content):
    assert load_content(",node,x_0,x_1\n0,900,0.5,0.1\n1,907,0.2,0.3\n", "a.csv").words == ["900", "907"]


def test_tensor_column_in_archive_is_the_vector(tmp_path):
    table = pa.table({"title": list("abc"), "features": pa.FixedShapeTensorArray.from_numpy_ndarray(VECTORS)})
    parquet.write_table(table, tmp_path / "a.parquet")
    with zipfile.ZipFile(path := tmp_path / "all.zip", "w") as archive:
        archive.write(tmp_path / "a.parquet", "a.parquet")
        archive.writestr("README", "")
    np.testing.assert_array_equal(load(path, member="a.parquet").vectors, VECTORS)


@pytest.mark.parametrize(
    ("content", "option", "choices"),
    [
        ("cat,5000,0.9,0.1\ndog,25,0.8,0.2\ncar,16,0.7,0.6\n", "vector_columns", ("#3,#4", "#2:#4")),
        ("word,d0,d1,e0,e1\ncat,0.9,0.1,0.2,0.3\n", "vector_columns", ("d0,d1", "e0,e1")),
        ("english,german,x,y\ncat,Katze,0.9,0.1\ndog,Hund,0.8,0.2\n", "word_column", ("english", "german")),
    ],
)
def test_ambiguous_table_asks_and_accepts_each_choice(load_content, content, option, choices):
    with pytest.raises(RolesError) as error:
        load_content(content, "a.csv")
    assert (error.value.option, error.value.choices) == (option, choices)
    first, second = (load_content(content, "a.csv", **{option: choice}) for choice in choices)
    assert (first.words, first.vectors.tolist()) != (second.words, second.vectors.tolist())


@pytest.mark.parametrize("options", [{"word_column": "missing"}, {"vector_columns": "word"}])
def test_invalid_column_option_lists_choices(load_content, options):
    with pytest.raises(ChoiceError, match="Choose the"):
        load_content("word,x,y,z\n" + ROWS, "a.csv", **options)


def test_abbreviated_list_is_rejected(load_content):
    with pytest.raises(InputError, match="line 2: the list was abbreviated"):
        load_content("word,vector\ncat,[0.1 0.2 ... 0.3 0.4]\n", "a.csv")


def test_repeated_and_long_labels_keep_their_rows(load_content, warnings):
    long_label = "line one\n" + "word " * 3000
    rows = "".join(f'"{label}",{row}.5,1.5\n' for row, label in enumerate(["a", "a", "a (2)", long_label]))
    embedding = load_content("text,d0,d1\n" + rows, "a.csv")
    assert embedding.words == ["a", "a (3)", "a (2)", long_label]
    assert "Every row is kept" in warnings[0]


@pytest.mark.parametrize("suffix", [".wsv", ".csv", ".tsv", ".parquet"])
def test_typed_metadata_round_trips(tmp_path, suffix):
    columns = {
        "code": ["007", "", "=1+1"],
        "count": np.array([5, -2, 10**17]),
        "price": np.array([0.1, np.nan, 3.0]),
        "sold": np.array([True, False, True]),
    }
    embedding = replace(Embedding.of("abc", VECTORS), columns=columns)
    save(embedding, path := tmp_path / f"model{suffix}")
    loaded = load(path).columns
    assert list(map(is_numeric, loaded.values())) == [False, True, True, False]
    assert list(map(list_values, loaded.values())) == list(map(list_values, columns.values()))
    assert [format_value(values, 1) for values in loaded.values()] == ["", "-2", "", "False"]
    assert not list_dropped_parts(embedding, path)
    assert sorted(list_output_files(path)) == sorted(list_input_files(path)) == sorted(tmp_path.iterdir())


def test_lossy_format_lists_dropped_parts():
    embedding = replace(Embedding.of("abc", VECTORS), context=VECTORS, columns={"kind": list("xyz")})
    assert list_dropped_parts(embedding, "a.vec") == ["context vectors", "metadata columns (kind)"]


def test_word_column_selects_column_of_word_list(tmp_path):
    np.save(path := tmp_path / "vectors.npy", VECTORS)
    (tmp_path / "metadata.tsv").write_text("english\tgerman\tn\ncat\tKatze\t1\ndog\tHund\t1\ncar\tAuto\t2\n")
    with pytest.raises(RolesError):
        load(path)
    assert load(path, word_column="german").words == ["Katze", "Hund", "Auto"]
    assert list_input_files(path) == [path, tmp_path / "metadata.tsv"]


def test_long_word_does_not_inflate_npz(tmp_path):
    embedding = Embedding.of(["x" * 10_000, *map(str, range(2000))], np.ones((2001, 2)))
    save(embedding, path := tmp_path / "a.npz")
    assert path.stat().st_size < 100_000
    assert load(path).words == embedding.words


def test_word_cut_inside_character_is_not_an_encoding_error(load_content, warnings):
    embedding = load_content("词典 0.5 0.1\n".encode() + "词语".encode()[:-1] + b" 0.2 0.3\n")
    assert embedding.words == ["词典", "词\\xe8\\xaf"]
    assert "middle of a character" in warnings[0]
