"""One small dataset in each supported layout, written independently of the product's code."""

import io
import json

import pyarrow as pa
import pyarrow.parquet as pq

SENTENCES = [
    ["Zoë", "Ann", "Holt", "left", "Oslo", "Lima", "."],
    ["We", "met", "Ada", "in", "New", "York", "."],
]
ENTITIES = [(0, 3, "PER"), (4, 5, "LOC"), (5, 6, "LOC"), (9, 10, "PER"), (11, 13, "LOC")]
LABEL_NAMES = ["O", "B-PER", "I-PER", "B-LOC", "I-LOC", "B-ORG", "I-ORG"]
SENTENCE_LENGTH = 7


def encode_tags(entities, prefixes="BIIB", template="{prefix}-{type}", outside="O", adjacent_prefix=None):
    """Return the tags of each sentence; `prefixes` are for the first, middle, last and only token."""
    tags = [outside] * 2 * SENTENCE_LENGTH
    stops = {(stop, name) for _, stop, name in entities if stop != SENTENCE_LENGTH}
    for start, stop, name in entities:
        letters = (
            [prefixes[0], *prefixes[1] * (stop - start - 2), prefixes[2]]
            if stop - start > 1
            else [prefixes[3]]
        )
        if adjacent_prefix and (start, name) in stops:
            letters[0] = adjacent_prefix
        tags[start:stop] = [template.format(prefix=letter, type=name) for letter in letters]
    return [tags[:SENTENCE_LENGTH], tags[SENTENCE_LENGTH:]]


def format_rows(template, tags, header="", gap="\n"):
    blocks = (
        "".join(
            template.format(
                sentence=sentence + 1, number=number + 1, row=7 * sentence + number, token=token, tag=tag
            )
            + "\n"
            for number, (token, tag) in enumerate(zip(tokens, tags[sentence], strict=True))
        )
        for sentence, tokens in enumerate(SENTENCES)
    )
    return header + gap.join(blocks)


def format_conllu(entities):
    tags = encode_tags(entities, template="SpaceAfter=No|name={prefix}-{type}", outside="SpaceAfter=No")
    text = format_rows("{number}\t{token}\to\tX\t_\t_\t0\tdep\t_\t{tag}", tags, "# text = I saw B-LOC O\n")
    return text.replace("2\tmet", "2-3\tmetAda" + "\t_" * 8 + "\n2\tmet")


def list_records(entities, convert_tag=str):
    return [
        {"id": index, "tokens": tokens, "ner_tags": list(map(convert_tag, tags))}
        for index, (tokens, tags) in enumerate(zip(SENTENCES, encode_tags(entities), strict=True))
    ]


def format_jsonl(records, **options):
    return "".join(json.dumps(record, **options) + "\n" for record in records)


def create_arrow_table(entities):
    features = {"ner_tags": {"feature": {"names": LABEL_NAMES, "_type": "ClassLabel"}, "_type": "List"}}
    records = [record | {"pos_tags": [3] * 7} for record in list_records(entities, LABEL_NAMES.index)]
    metadata = {"huggingface": json.dumps({"info": {"features": features}})}
    return pa.Table.from_pylist(records).replace_schema_metadata(metadata)


def format_parquet(entities):
    buffer = io.BytesIO()
    pq.write_table(create_arrow_table(entities), buffer)
    return buffer.getvalue()


def encode_arrow(table, create_writer=pa.ipc.new_stream, batch_size=1, compression=None):
    buffer = io.BytesIO()
    with create_writer(
        buffer, table.schema, options=pa.ipc.IpcWriteOptions(compression=compression)
    ) as writer:
        writer.write_table(table, batch_size)
    return buffer.getvalue()


def list_spacy_pairs(entities):
    return [[text, {"entities": [span[:3] for span in spans]}] for text, _, spans in iter_texts(entities)]


def iter_texts(entities):
    """Yield the text of each sentence, its token objects, and its (start, end, label, first, last) spans."""
    for index, words in enumerate(SENTENCES):
        starts = [len(" ".join([*words[:position], ""])) for position in range(len(words))]
        tokens = [{"text": w, "start": s, "end": s + len(w)} for w, s in zip(words, starts, strict=True)]
        local = [
            (start - 7 * index, stop - 7 * index - 1, name)
            for start, stop, name in entities
            if start // 7 == index
        ]
        spans = [
            (tokens[first]["start"], tokens[last]["end"], name, first, last) for first, last, name in local
        ]
        yield " ".join(words), tokens, spans


def format_doccano(entities):
    return format_jsonl(
        {"text": text, "label": [span[:3] for span in spans]} for text, _, spans in iter_texts(entities)
    )


def format_doccano_relations(entities):
    keys = ("start_offset", "end_offset", "label")
    return format_jsonl(
        {
            "text": text,
            "entities": [{"id": s[0], **dict(zip(keys, s, strict=False))} for s in spans],
            "relations": [],
        }
        for text, _, spans in iter_texts(entities)
    )


def format_prodigy(entities):
    keys = ("start", "end", "label", "token_start", "token_end")
    records = [
        {
            "text": text,
            "tokens": tokens,
            "spans": [dict(zip(keys, s, strict=True)) for s in spans],
            "answer": "accept",
        }
        for text, tokens, spans in iter_texts(entities)
    ]
    return format_jsonl([{"text": "Skip me", "answer": "ignore"}, *records], separators=(",", ":"))


def list_studio_values(text, spans):
    return [{"start": s, "end": e, "text": text[s:e], "labels": [name]} for s, e, name, *_ in spans]


def format_label_studio(entities):
    tasks = []
    for text, _, spans in iter_texts(entities):
        result = [
            {"id": "a", "from_name": "label", "value": value} for value in list_studio_values(text, spans)
        ]
        annotations = [{"was_cancelled": True, "result": []}, {"was_cancelled": False, "result": result}]
        tasks.append({"annotations": annotations, "drafts": [], "predictions": [], "data": {"review": text}})
    return json.dumps(tasks, indent=2)


def format_label_studio_csv(entities):
    cells = (
        (text, json.dumps(list_studio_values(text, spans)).replace('"', '""'))
        for text, _, spans in iter_texts(entities)
    )
    return "id,label,text\n" + "".join(f'1,"{label}",{text}\n' for text, label in cells)


def format_list_csv(entities, format_list):
    rows = (
        f'{r["id"]},"{format_list(r["tokens"])}","{format_list(r["ner_tags"])}"\n'
        for r in list_records(entities)
    )
    return ",tokens,ner_tags\n" + "".join(rows)


# Layouts in which an edited file must equal the file written from the edited entities.
EXACT_LAYOUTS = {
    "IOB2, aligned": lambda e: format_rows("{token:9} B-NP  {tag} ", encode_tags(e), "-DOCSTART- -X- O\n\n"),
    "IOB1": lambda e: format_rows("{token} {tag}", encode_tags(e, "IIII", adjacent_prefix="B")),
    "BIOES": lambda e: format_rows("{token}\t{tag}", encode_tags(e, "BIES"), "\ufeff").replace("\n", "\r\n"),
    "BILOU, tag first": lambda e: format_rows("{tag}\t{token}", encode_tags(e, "BILU"), "\ufeff").rstrip(),
    "BMES": lambda e: format_rows("{token} {tag}", encode_tags(e, "BMES")).replace("\n", "\r"),
    "suffix": lambda e: format_rows("{token} {tag}", encode_tags(e, template="{type}-{prefix}")),
    "suffix with dash": lambda e: format_rows(
        "{token}\t{tag}", encode_tags(e, "BIIB", "{type}_{prefix}", "-")
    ),
    "German chunks": lambda e: format_rows("{token} NN B-NC {tag}", encode_tags(e)),
    "spacyr": lambda e: format_rows(
        '"{row}","text1",{sentence},{number},"{token}","{tag}"',
        encode_tags(e, template="{type}_{prefix}", outside=""),
        '"","doc_id","sentence_id","token_id","token","entity"\n',
        gap="",
    ),
    "R write.table": lambda e: format_rows(
        '"{row}" {sentence} "{token}" "{tag}"', encode_tags(e), '"sentence" "word" "tag"\n', gap=""
    ),
    "pandas": lambda e: format_rows(
        "{row},{tag},{token},{sentence}", encode_tags(e), ",tag,word,sentence_id\n", ""
    ),
    "CoNLL-U": format_conllu,
    "JSON Lines": lambda e: format_jsonl(list_records(e), ensure_ascii=False),
    "JSON array": lambda e: json.dumps(list_records(e), indent=1),
}
SPAN_LAYOUTS = {
    "doccano": format_doccano,
    "doccano with relations": format_doccano_relations,
    "Prodigy": format_prodigy,
    "spaCy": lambda e: json.dumps(list_spacy_pairs(e)),
    "spaCy, indented": lambda e: json.dumps(list_spacy_pairs(e), indent=2),
    "spaCy lines": lambda e: format_jsonl(list_spacy_pairs(e)),
    "Label Studio": format_label_studio,
    "Label Studio, minimal": lambda e: json.dumps(
        [{"text": text, "label": list_studio_values(text, spans)} for text, _, spans in iter_texts(e)]
    ),
}
READ_ONLY_LAYOUTS = {
    "Label Studio CSV": format_label_studio_csv,
    "pandas lists": lambda e: format_list_csv(e, repr),
    "NumPy arrays": lambda e: format_list_csv(e, lambda items: repr(items).replace(",", "")),
    "spaced sentences": lambda e: format_list_csv(e, " ".join),
}
BINARY_LAYOUTS = {
    "Hugging Face Parquet": format_parquet,
    "Arrow stream": lambda e: encode_arrow(create_arrow_table(e)),
    "Feather": lambda e: encode_arrow(create_arrow_table(e), pa.ipc.new_file, compression="lz4"),
}
WRITABLE_LAYOUTS = EXACT_LAYOUTS | SPAN_LAYOUTS | BINARY_LAYOUTS


def write_file(directory, content, name="data"):
    path = directory / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def list_entities(tags):
    return [(start, stop, tags.types[index]) for start, stop, index in tags.entities.tolist()]
