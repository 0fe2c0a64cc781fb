from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.cluster import AgglomerativeClustering
from sklearn.metrics import adjusted_rand_score as agreement
from sklearn.preprocessing import normalize

from labels_matter.common.errors import InputError
from labels_matter.common.runs import Run
from labels_matter.embeddings.groupings import clustered
from labels_matter.embeddings.levels import list_groupings
from labels_matter.io.features import write_features
from labels_matter.io.taxonomy_table import read_taxonomy
from labels_matter.study.loading import load_study
from labels_matter.workflow.plan import Plan
from labels_matter.workflow.preparations import preparations
from labels_matter.workflow.shipped import ROOT, STUDIES


@pytest.fixture
def planned(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda fetch=None, **settings: Plan(load_study([STUDIES["toy"]], settings), fetch=fetch)


@pytest.mark.parametrize("groups", [2, 5, 17])
def test_clusters_are_scikit_learns(groups):
    vectors, names = np.random.default_rng(groups).normal(size=(40, 6)), list(map(str, range(40)))
    found = clustered(vectors, names, groups)
    assert agreement(found, AgglomerativeClustering(groups).fit_predict(normalize(vectors))) == 1
    assert all(found[int(name)] == name for name in found)


def test_planted_groups_are_found_in_each_source(planned, tmp_path):
    taxonomy = planned().taxonomy
    planted = np.array(taxonomy.codes("superordinate"))
    vectors = np.eye(4)[planted] + np.random.default_rng(0).normal(0, 0.1, (12, 4))
    rows = [f"{n} {' '.join(map(str, v))}\n" for n, v in zip(taxonomy.basic, vectors, strict=True)]
    (tmp_path / "own.vec").write_text("".join(rows))
    (tmp_path / "own.csv").write_text("".join(rows[::-1]).replace(" ", ","))
    sources = {
        "a": {"from": "spose"},
        "b": {"from": "own.csv"},
        "c": {"from": "word_vectors", "word_vectors": "own.vec"},
    }
    plan = planned(groupings={name: one | {"groups": [2, 4]} for name, one in sources.items()})
    assert list(plan.generated) == ["a_2", "a_4", "b_2", "b_4", "c_2", "c_4"]
    for name in sources:
        assert agreement(plan.generated[f"{name}_4"], planted) == 1
        assert len({*zip(plan.generated[f"{name}_2"], planted, strict=True)}) == 4


def test_random_groups_have_the_sizes_and_follow_the_seed(planned):
    def generated(seed):
        random = {"from": "random", "seed": seed}
        groupings = {"r": random | {"like": "g"}, "g": {"from": "spose", "groups": 3}}
        groupings |= {"even": random | {"groups": 5}, "s": random | {"like": "superordinate"}}
        return planned(groupings=groupings).generated

    found = generated(0)
    sizes = {level: sorted(Counter(labels).values()) for level, labels in found.items()}
    assert sizes["r_3"] == sizes["g_3"] == [3, 3, 6]
    assert (sizes["even_5"], sizes["s"]) == ([2, 2, 2, 3, 3], [3] * 4)
    assert agreement(found["r_3"], found["g_3"]) < 1
    assert generated(0) == found and generated(1)["r_3"] != found["r_3"]


def test_a_generated_level_serves_as_a_level_and_can_be_pasted_in(planned, tmp_path):
    plan = planned(
        groupings={"G": {"from": "spose", "groups": [2, 3, 6]}},
        custom_conditions={"own": {"stages": [{"labels": "g_2"}]}},
        conditions="own",
        group_level="g_3",
    )
    assert plan.recipe(Run("own", 0)).labels == {"g_2": plan.generated["g_2"]}
    assert list(plan.taxonomy.levels) == ["basic", "superordinate", "g_2", "g_3"]
    assert plan.images == planned().images
    (job,) = (job for job in preparations(plan) if job.rule == "list_groupings")
    list_groupings(**job.arguments, output=tmp_path / "groupings.csv")
    listed = read_taxonomy(tmp_path / "groupings.csv")
    assert listed.basic == plan.written.basic
    assert listed.by_name().column("g_6") == plan.generated["g_6"]


def test_an_edited_table_gives_new_groups(planned, tmp_path):
    basic = planned().taxonomy.basic
    for cut in (3, 7):
        rows = (f"{name},{0.5 + (k < cut)},{1 + k / 99}\n" for k, name in enumerate(basic))
        (tmp_path / "own.csv").write_text("".join(rows) + "\n" * cut)
        found = planned(groupings={"g": {"from": "own.csv", "groups": 2}}).generated["g_2"]
        assert agreement(found, np.arange(12) < cut) == 1


def test_a_source_is_downloaded_for_a_real_run_only(planned):
    basic, fetched = planned().taxonomy.basic, []
    groupings = {"g": {"from": "https://example.org/v.csv", "groups": 2}}

    def fetch(asset):
        fetched.append(asset.url)
        asset.path.parent.mkdir(parents=True)
        asset.path.write_text("".join(f"{n},{0.5 + (k < 4)},1.5\n" for k, n in enumerate(basic)))

    assert list(planned(groupings=groupings).generated) == ["g_2"]
    found = planned(fetch, groupings=groupings).generated["g_2"]
    assert agreement(found, np.arange(12) < 4) == 1 and len(fetched) == 1


def test_the_published_spose_file_gives_groups_and_targets(shared_data, tmp_path):
    settings = {"data_dir": str(shared_data), "cache_dir": str(tmp_path), "references": []}
    settings |= {"groupings": {"g": {"from": "spose", "groups": 3}}, "conditions": "spose_vectors"}
    plan = Plan(load_study([ROOT / "studies/tiny.yaml"], settings | {"judgments": []}))
    group = dict(zip(plan.taxonomy.basic, plan.generated["g_3"], strict=True))
    assert group["lion"] == group["bee"] != group["lemon"] == group["mushroom"] != group["bucket"]
    assert {"spose_features", "category_vectors"} <= {job.rule for job in preparations(plan)}
    assert plan.scoring.circular.models == ("spose_vectors",)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"groupings": {"g": {"from": "spose"}}}, "give just groups"),
        ({"groupings": {"g": {"from": "wordnet", "groups": 3}}}, "give just depth"),
        ({"groupings": {"g": {"from": "spose", "groups": 13}}}, "13 groups cannot be made of 12"),
        ({"groupings": {"g": {"from": "random", "like": "g"}}}, "no level 'g'"),
        ({"groupings": {"basic": {"from": "random", "like": "superordinate"}}}, "has a level"),
        ({"search": True}, "from 2 to 2,000 candidates"),
        ({"search": {"candidates": ["superordinate", "nothing"]}}, "no level 'nothing'"),
        ({"search": {"seed": 1}}, "the winner needs fresh seeds"),
        ({"search": {"size": 20}}, "takes a size of 28, 56, 112, 224, and not 20"),
        ({"search": True, "judgments": []}, "It needs judgments to choose by"),
        (
            {"search": {"candidates": ["spose_vectors", "superordinate"]}},
            "cannot race on judgments",
        ),
        ({"conditions": ["basic", "best_found"]}, "the winner of a `search`, and there is none"),
        ({"snapshots": [1, 13]}, "epoch 13 lies beyond training.max_epochs"),
        ({"encoder": {"model": "resnet18"}}, "`pixels` needs a decoder"),
    ],
)
def test_what_cannot_work_is_refused_at_once(settings, cause, planned):
    with pytest.raises(InputError, match=cause):
        planned(**settings)


def test_a_search_plans_its_rounds_and_adds_controls(planned):
    groupings = {"g": {"from": "word_vectors", "groups": [2, 3, 4, 5]}}
    plan = planned(groupings=groupings, search=True, conditions="basic")
    assert (plan.race.counts, plan.race.epochs) == ([8, 3, 1], [3, 9, 12])
    assert plan.study.conditions == ("basic", "best_found")
    assert list(plan.taxonomy.levels) == ["basic", "superordinate"]
    chosen = planned(groupings=groupings, search={"candidates": ["g_3", "superordinate"]})
    assert chosen.race.candidates == ["g_3", "superordinate", "g_random_3"]


def test_a_study_may_still_define_its_own_contrastive(planned):
    own = {"contrastive": {"stages": ["pixels"]}}
    plan = planned(custom_conditions=own, conditions="contrastive")
    assert plan.stages["contrastive"].has_decoder


def test_names_in_another_case_and_folders_named_like_keywords_change_nothing(planned, tmp_path):
    for name in ("word_vectors", "spose"):
        (tmp_path / name).mkdir()
    plan = planned(
        groupings={"G": {"from": "word_vectors", "groups": [2, 3]}},
        search={"candidates": ["G_2", "basic"], "baseline": "Basic"},
        custom_conditions={"own": {"stages": [{"vectors": "basic", "table": "spose"}]}},
        conditions="own",
    )
    assert plan.race.candidates == ["g_2", "g_random_2"]
    assert plan.scoring.circular.models == ("own",)


def test_the_baselines_heats_take_turns(planned):
    race = planned(search={"candidates": ["superordinate", "untrained"]}).race
    assert race.heat(1, "basic") in race.heat_inputs(SimpleNamespace(round="2", entrant="basic"))


def test_every_set_of_the_categories_loses_the_deciding_triplets(planned):
    search = {"candidates": ["superordinate", "untrained"]}
    plan = planned(search=search, judgments=["simulated", {"name": "b"}])
    split = [job.output.stem for job in preparations(plan) if job.rule == "split_judgments"]
    assert split == ["simulated", "simulated.search", "b"]


def test_a_sent_winner_is_refused_under_another_share(planned, tmp_path):
    made = {"chosen_on": {"judgments": "simulated", "share": 0.5}}
    for name in ("best_found/seed0/train", "best_found/seed0/test", "spose/seed0/categories"):
        blocks, own = [{"features": np.ones((1, 2))}], made if "best" in name else {}
        write_features(tmp_path / f"sent/{name}.h5", blocks, ["a"], ["a"], own)
    given = {"features_from": "sent", "conditions": [], "seeds": 0, "references": []}
    assert planned(**given, search=True).race is None
    with pytest.raises(InputError, match=r"chose it on a share of 0\.5"):
        planned(**given, search={"share": 0.1})


def test_a_pretrained_encoder_has_seen_imagenet_whatever_the_pictures(planned):
    encoder, images = {"model": "resnet18", "pretrained": True}, {"from_imagenet": False}
    assert planned(encoder=encoder, images=images, conditions="basic").study.has_seen_imagenet
