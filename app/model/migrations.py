"""Upgrades of workspace files. `MIGRATIONS[i]` turns version i + 1 into version i + 2."""

from typing import Any

from wordscope.app.model.markdown import escape_markdown
from wordscope.core.io.container import Contents, encode_json_array


def _convert_requests(panels: dict[str, Any]) -> None:
    """Replace version 1's lists of (name, value) pairs with objects, and its empty lists with null."""
    if tagger_training := panels.get("tagger_training"):
        tagger_training["run"] = dict(tagger_training.get("run", ())) or None
        tagger_training["sweeps"] = [dict(pairs) for pairs in tagger_training.get("sweeps", ())]
        for request in filter(None, [tagger_training["run"], *tagger_training["sweeps"]]):
            request["characters"] = False  # Version 1 trained without character features.
    if merging := panels.get("merging"):
        merging["asked"] = merging.get("asked") or None


def _pin_counts_defaults(panels: dict[str, Any]) -> None:
    """Store version 1's values of the fields of the counts panels whose defaults have changed."""
    panels.setdefault("spectrum", {})["figure"] = "approximation"
    panels.setdefault("ratios", {}).setdefault("probes", "solid gas water fashion")


def _pin_similarity_mode(view: dict[str, Any]) -> None:
    """Version 1's Odd one out panel is now a mode of Similarity."""
    if "odd_one_out" in view.get("panes", ()) or view["panels"].get("odd_one_out"):
        view["panels"].setdefault("odd_one_out", {})["mode"] = "odd_one_out"


def _pin_map_defaults(panels: dict[str, Any]) -> None:
    """Store version 1's default words and projection."""
    panels["projection"] = {"source": "frequent", "layout": "svd"} | panels.get("projection", {})


def _pin_training_data(view: dict[str, Any]) -> None:
    """Version 1 trained on the active labelled data."""
    panels = view["panels"]
    if "labelled" in view and ("tagger_training" in view.get("panes", ()) or panels.get("tagger_training")):
        panels.setdefault("tagger_training", {})["labelled"] = view["labelled"]


def _migrate_version_1(contents: Contents) -> Contents:
    document = contents.decode_json("contents", dict[str, Any])
    for view in [document["view"], *(scene["view"] for scene in document["scenes"])]:
        _convert_requests(view.get("panels", {}))
        _pin_counts_defaults(view.setdefault("panels", {}))
        _pin_map_defaults(view["panels"])
        _pin_similarity_mode(view)
        _pin_training_data(view)
    for scene in document["scenes"]:
        scene["caption"] = escape_markdown(scene["caption"])  # Version 1's captions are plain text.
    document["notes"] = document["notes"] or {}
    return contents.replace_parts(arrays={"contents": encode_json_array(document)})


MIGRATIONS = (_migrate_version_1,)
