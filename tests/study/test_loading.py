import pickle
from pathlib import Path

import pytest

from labels_matter.common.errors import InputError
from labels_matter.study.loading import load_study, read_settings
from labels_matter.study.mistakes import salvage

OWN = "custom_conditions: {own: {stages: [%s]}}"
# What is typed, the key that is blamed, and what the message must offer.
MISTAKES = [
    ("seed: 3", "seed", "Did you mean 'seeds'?"),
    ("training: {epochs: 3}", "training.epochs", "batch_size, patience"),
    ("training: {batch_size: 0}", "training.batch_size", "greater than or equal to 1"),
    ("training: {learning_rate: .nan}", "training.learning_rate", "finite"),
    ("training: {learning_rate: '0,1'}", "training.learning_rate", "'0,1'"),
    ("training: {augment: flip}", "training.augment", "a list"),
    ("training: {augment: [crop]}", "training", "images.stored_size"),
    ("training:", "training", "no value"),
    ("training: fast", "training", "Allowed: learning_rate"),
    ("similarity: cos", "similarity", "'cosine', 'dot' or 'euclidean'"),
    ("images: {size: 64, train: toy}", "images", "28, 56, 112, 224, and not 64"),
    ("judgments: {file: a.csv, index_base: '1'}", "judgments.0.index_base", "without quotes"),
    ("images: {size: 28}", "images.train", "required"),
    ("images: {train: photos}", "images.train", "things_cc0, folder, toy"),
    ("images: {train: {kind: toy, location: a}}", "images.train.location", "part, per_class"),
    ("images: {train: toy, test: toy}", "images", "names the training pictures"),
    ("conditions: [basik]", "conditions.0", "Did you mean 'basic'? Allowed: autoencoder, basic"),
    ("conditions: []", "conditions", "at least 1"),
    ("conditions: [basic, basic]", "conditions", "'basic' is taken"),
    ("references: vgg", "references.0", "spose, word_vectors, vgg16_early"),
    ("seeds: [1, 1]", "seeds", "'1' is taken"),
    ("seeds: [-1]", "seeds.0", "greater than or equal to 0"),
    ("name: 2024", "name", "quotes"),
    (OWN % "{label: basic}", "custom_conditions.own.stages.0.0", "Did you mean 'labels'?"),
    (OWN % "basic", "custom_conditions.own.stages.0.0", "one of pixels, labels, vectors"),
    (OWN % "{labels: a, vectors: a}", "custom_conditions.own.stages.0.0", "exactly one"),
    (OWN % "{labels: [basic, Basic]}", "custom_conditions.own.stages.0.0.labels", "named twice"),
    ("custom_conditions: {Basic: {stages: []}}", "custom_conditions", "'basic' is taken"),
    ("custom_references: {spose: {model: a, layer: b}}", "custom_references", "'spose' is taken"),
    ("judgments: [{file: a.csv, time_unit: min}]", "judgments.0.time_unit", "'ms' or 's'"),
    ("judgments: [{file: a.csv, unit: s}]", "judgments.0.unit", "time_unit"),
    ("judgments: [a/x.csv, b/x.csv]", "judgments", "'x' is taken"),
    ("rsa: [images_92, images_92]", "rsa", "'images_92' is taken"),
    ("readouts: centered", "readouts.0", "'centred' or 'learned'"),
    ("readouts: [centred, centred]", "readouts", "'centred' is taken"),
    ("contrasts: [[basic, basik]]", "contrasts", "Did you mean 'basic'?"),
    ("contrasts: [[basic, basic]]", "contrasts", "with itself"),
    ("references: spose\ncontrasts: [[basic, spose], [spose, basic]]", "contrasts", "pair once"),
    ("contrasts: [basic, spose]", "contrasts", "[[basic, superordinate]]"),
    ("contrasts: [[basic]]", "contrasts", "[[basic, superordinate]]"),
    (
        "rsa: [{name: images_92, targets: [{name: it_92, source: ape}]}]",
        "rsa.0.targets.0.source",
        "'animal'",
    ),
    ("data_dir: ~nobody-at-all/data", "data_dir", "home directory"),
]


@pytest.mark.parametrize(("text", "key", "offered"), MISTAKES)
def test_a_mistake_is_told_once_with_its_key(study, text, key, offered):
    with pytest.raises(InputError) as error:
        load_study([study(text)])
    [line] = str(error.value).splitlines()
    assert line.startswith(f"{key}: ") and offered in line
    rest, mistakes, _ = salvage(read_settings([study(text)]))
    assert mistakes == [line] and rest.taxonomy.endswith("taxonomy.csv")


def test_the_simulation_and_the_readouts_can_be_turned_off(study):
    usual = load_study([study()])
    assert usual.readouts == ("centred",) and usual.simulation
    assert load_study([study("simulation: true")]).simulation == usual.simulation
    off = load_study([study("simulation: false\nreadouts: []")])
    assert (off.simulation, off.readouts) == (None, ())


def test_mistakes_do_not_hide_each_other(study):
    with pytest.raises(InputError) as error:
        load_study([study("seed: 1\nconditions: [a, b]\nseeds: [1, 1]\ndraws: 0")])
    keys = {line.partition(":")[0] for line in str(error.value).splitlines()}
    assert keys == {"seed", "conditions.0", "conditions.1", "seeds", "draws"}


def test_two_models_cannot_share_a_title(study):
    layer = "{model: m, layer: l, title: Same}"
    file = study(f"references: [a, b]\ncustom_references: {{a: {layer}, b: {layer}}}")
    rest, [mistake], _ = salvage(read_settings([file]))
    assert "its own title" in mistake and not rest.references


@pytest.mark.parametrize("name", ["../up", "a/b", "a b", "{x}", "-rf", ".", "é", "a\n", "$(id)"])
def test_names_that_would_break_a_path_are_refused(study, name):
    for overrides in ({"name": name}, {"custom_conditions": {name: {"stages": []}}}):
        with pytest.raises(InputError, match="cannot name a folder"):
            load_study([study()], overrides)


def test_numbers_mean_what_they_seem_to(study):
    loaded = load_study([study("name: 007\nseeds: [010, 2.0]\ntraining: {learning_rate: 1e-3}")])
    assert (loaded.name, loaded.seeds, loaded.training.learning_rate) == ("007", (10, 2), 0.001)
    assert load_study([study("name: 2024-05-01")]).name == "2024-05-01"


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"name: a\nseeds: [0]\nname: b\n", "'name' is given twice\n.*line 3"),
        (b"training:\n  patience: 1\n  patience: 2\n", "'patience' is given twice"),
        (b"images:\n\tsize: 28\n", "line 2"),
        ("name: é".encode("cp1252"), "cannot be read as a study"),
        ("name:\xa0a\nseeds: 1".encode(), "no-break space"),
        (b"", "key: value"),
        (b"- name\n", "key: value"),
        (b"name: &self [*self]\n", "alias"),
    ],
)
def test_a_file_that_is_no_study(tmp_path, content, said):
    (tmp_path / "study.yaml").write_bytes(content)
    with pytest.raises(InputError, match=said):
        load_study([tmp_path / "study.yaml"])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_study_saved_on_windows(study, encoding):
    file = study("custom_conditions: {a: {title: Été, stages: []}}")
    clean = load_study([file])
    file.write_text(file.read_text("utf-8"), encoding, newline="\r\n")
    assert load_study([file]) == clean


def test_anchors_can_be_merged(study):
    text = "custom_references: {a: &a {model: m, layer: x}, b: {<<: *a, layer: y}}"
    other = load_study([study(text)]).custom_references["b"]
    assert (other.model, other.layer) == ("m", ("y",))


def test_relative_paths_start_where_they_were_written(study, home, shell):
    (shell / "photos").mkdir()
    (shell / "words.vec").touch()
    overrides = {"data_dir": "photos", "word_vectors": "words.vec", "spose": "in_data_dir.txt"}
    loaded = load_study([study("cache_dir: cache")], overrides)
    assert Path(loaded.images.train.location) == home / "photos"
    assert loaded.cache_dir == home / "cache"
    assert loaded.data_dir == shell / "photos"
    assert Path(loaded.word_vectors) == shell / "words.vec"
    assert loaded.spose == "in_data_dir.txt"
    assert str(home).encode() not in pickle.dumps((loaded.name, loaded.conditions))


def test_later_settings_merge_into_sections_and_replace_lists(study):
    file = study("seeds: [0, 1]\ntraining: {patience: 2}\nrobustness: true")
    # As Snakemake gives them: text, wherever they are nested.
    overrides = {"seeds": ["5"], "images": {"size": "56"}, "training": {"learning_rate": "1e-2"}}
    loaded = load_study([file], overrides | {"robustness": False})
    assert (loaded.seeds, loaded.images.size, loaded.images.train.kind) == ((5,), 56, "folder")
    assert (loaded.training.patience, loaded.training.learning_rate) == (2, 0.01)
    assert loaded.robustness is None
