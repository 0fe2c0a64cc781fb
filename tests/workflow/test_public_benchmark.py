"""The benchmark that needs no password, from its downloads on loopback to its scores."""

import hashlib
from itertools import combinations

import numpy as np
import yaml

from labels_matter.cli import main
from labels_matter.io.tables import read_table
from tests.archives import pictures, serve, write_files, write_zip

CONCEPTS = ["cup", "ant", "bee", "yak", "bat1", "elk", "oak", "fig"]
RUN = ("--configfile", "study.yaml")


def test_the_cc0_photographs_are_downloaded_and_scored(new_checkout, tmp_path, capsys, monkeypatch):
    project, rng = new_checkout(), np.random.default_rng(0)
    made = pictures(CONCEPTS[:-1], 1)
    files = {f"object_images_CC0/{concept}.jpg": made[concept][0] for concept in made}
    files["object_images_CC0/fig_02n.jpg"] = pictures(["fig"], 1, seed=1)["fig"][0]
    archive = write_zip(tmp_path / "images_THINGSplus-CC0.zip", files | {"LICENSE.txt": b""})
    np.savetxt(tmp_path / "validationset.txt", list(combinations(range(7, -1, -1), 3)), "%d")
    words = ("cup", "ant", "bee", "yak", "bat", "elk")
    vectors = "".join(f"{word} {rng.normal()} {rng.normal()} 1\n" for word in words)
    write_files(project.root, {"ids.txt": "\n".join(CONCEPTS).encode(), "w.vec": vectors.encode()})
    (project.root / "t.csv").write_text("basic,things_id\ncup,cup\nant,ant\nbee,bee\n")
    with serve(tmp_path) as server:
        images = {"kind": "things_cc0", "location": f"{server.url}/{archive.name}"}
        images["checksum"] = f"sha256:{hashlib.sha256(archive.read_bytes()).hexdigest()}"
        judgments = {"name": "things", "file": f"{server.url}/validationset.txt"}
        study = {"name": "s", "taxonomy": "t.csv", "conditions": ["untrained"], "seeds": [0]}
        study |= {"images": {"size": 28, "train": {"kind": "toy", "per_class": 12}}}
        study["images"]["from_imagenet"] = True
        study |= {"things_benchmark": {"images": images, "judgments": judgments}}
        study |= {"things_concepts": "ids.txt", "word_vectors": "w.vec", "simulation": False}
        study |= {"references": ["word_vectors"]}
        (project.root / "study.yaml").write_text(yaml.safe_dump(study))
        project.snakemake("results/s/tables/triplets.csv", *RUN)
        assert len(server.requests) == 2
        planned = project.pending("figures", *RUN)
        refusal = project.snakemake("simulation", "--dry-run", *RUN, fails=True)
    assert "draw_figures" in planned and not any("simulat" in rule for rule in planned)
    assert "simulation: false" in refusal

    rows = read_table(project.root / "results/s/tables/triplets.csv")
    rows = rows.query("representation == 'concept_prototypes' and metric == 'accuracy'")
    assert rows.set_index(["model", "split"]).n.to_dict() == {
        **{("untrained", "all"): 35, ("untrained", "unseen"): 4},
        **{("word_vectors", "all"): 20, ("word_vectors", "unseen"): 1},
    }
    assert set(read_table(project.root / "results/s/tables/photographs.csv").left_out) == {"1"}
    monkeypatch.chdir(project.root)
    assert main(["check", "study.yaml"]) == 0
    assert "Judgments things: 35 human will be scored" in capsys.readouterr().out
