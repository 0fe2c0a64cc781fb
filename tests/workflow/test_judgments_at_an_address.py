import shutil

import yaml

from labels_matter.behaviour.judgments import load_judgments
from tests.archives import serve, write_files

HEADER, ROW = b"first,second,third,choice\n", b"ant,bee,cup,cup\n"
RESULT = "results/s/inputs/judgments/human.h5"
RUN = (RESULT, "--configfile", "study.yaml")


def test_a_study_follows_its_address_and_reruns_only_for_new_content(new_checkout, tmp_path):
    project = new_checkout()
    (project.root / "t.csv").write_text("basic\nant\nbee\ncup\n")

    def count_after_a_run(rows):
        write_files(tmp_path, {"lab.csv": HEADER + ROW * rows})
        project.snakemake(*RUN)
        return len(load_judgments(project.root / RESULT).choice)

    with serve(tmp_path) as server:
        study = {"name": "s", "taxonomy": "t.csv", "images": {"train": {"kind": "toy"}}}
        study |= {
            "conditions": ["basic"],
        }
        # So that a fault here cannot start a download from THINGS' own address.
        study["judgments"] = {"file": f"{server.url}/lab.csv", "format": "table"}
        (project.root / "study.yaml").write_text(yaml.safe_dump(study))
        assert count_after_a_run(2) == 2
        assert project.pending(*RUN) == {}
        assert len(server.requests) == 1
        assert "Nothing to be done" in project.snakemake(*RUN)
        assert count_after_a_run(5) == 5
        shutil.rmtree(project.root / "resources")
        assert count_after_a_run(7) == 7
        server.faults.append(404)
        refusal = project.snakemake(*RUN, fails=True)
    assert "could not be checked for changes" in refusal and "Traceback" not in refusal
