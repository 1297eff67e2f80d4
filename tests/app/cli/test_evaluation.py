import pytest


def test_evaluate_reports_scores_and_skipped_counts(cli):
    output = cli.get_json("evaluate --vectors model.wsv --analogies questions.txt --similarity pairs.tsv")
    assert output["analogy"].items() >= {"accuracy": 0.5, "answered": 2, "skipped": 1}.items()
    assert output["similarity"] == {"spearman": pytest.approx(1), "answered": 4, "skipped": 0}
    output = cli.get_json("evaluate --vectors model.wsv --similarity pairs.tsv --limit 2")
    assert output == {"similarity": {"spearman": None, "answered": 1, "skipped": 3}}


def test_evaluate_defaults_to_demo_files(cli):
    output = cli.get_json("evaluate --limit 30000")
    assert output["analogy"]["accuracy"] > 0.5
    assert output["similarity"]["spearman"] > 0.5
