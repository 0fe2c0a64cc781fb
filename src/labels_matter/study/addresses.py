"""Where the public data sets are published, and what their files are usually called."""

import re
from dataclasses import dataclass

from labels_matter.study.base import Location

TOY = Location("toy")

ILSVRC2012 = Location("https://image-net.org/data/ILSVRC/2012/ILSVRC2012_img_train.tar")
IMAGENET_CLASSES = Location("https://image-net.org/data/winter21_whole/")
TINY_IMAGENET = Location("http://cs231n.stanford.edu/tiny-imagenet-200.zip")
THINGS_IMAGES = Location("https://osf.io/download/rdxy2/")
THINGS_CC0 = Location("https://osf.io/download/wb36u/")
THINGS_VALIDATION = Location("https://osf.io/download/b2a4j/")
THINGS_TRIPLETS = Location("https://osf.io/download/h2smy/")
THINGS_CONCEPTS = Location("https://osf.io/download/2y463/")
SPOSE = Location("https://osf.io/download/4pgk8/")

_FASTTEXT = "https://dl.fbaipublicfiles.com/fasttext/vectors-crawl/"
FASTTEXT_ENGLISH = Location(_FASTTEXT + "cc.en.300.vec.gz")

_RSATOOLBOX = (
    "https://raw.githubusercontent.com/rsagroup/rsatoolbox/"
    "f1f83cadb7243492a1aae7460466e0f0140b20ac/demos/92imageData/"
)
IMAGES_92 = Location(_RSATOOLBOX + "Kriegeskorte_Neuron2008_supplementalData.mat")
BEHAVIOUR_92 = Location(_RSATOOLBOX + "92_behavRDMs.mat")
IT_92 = Location(_RSATOOLBOX + "92_brainRDMs.mat")

IMAGENET_TERMS = "https://image-net.org/download"
THINGS_TERMS = "https://osf.io/download/j6a3m/"
THINGS_PASSWORD_VARIABLE = "THINGS_PASSWORD"
# The usual names of THINGS' triplets that many people judged. They are never downloaded.
THINGS_REPEATS = ("testset1.txt", "triplets_noise_ceiling.txt")


@dataclass(frozen=True)
class Published:
    """A public file: its usual name, the names of its unpacked folder, and its checksum."""

    names: tuple[str, ...]
    checksum: str | None = None


_PUBLISHED = {
    IMAGES_92: Published(
        ("Kriegeskorte_Neuron2008_supplementalData.mat",),
        "sha256:06f21214399a5d43dc264eed19a7f4b8daf11c8622a59eec3e106064ce5e3504",
    ),
    BEHAVIOUR_92: Published(
        ("92_behavRDMs.mat",),
        "sha256:7a8e118c144c3840adeeeef6ea0706a0be2b3e80df719af15fbb56fc62562f5f",
    ),
    IT_92: Published(
        ("92_brainRDMs.mat",),
        "sha256:1743f90a15e895798a94318649e80e1123a7e5943a1703fa1dd7c31ea5780b7c",
    ),
    ILSVRC2012: Published(
        ("ILSVRC2012_img_train.tar", "ILSVRC2012_img_train", "ILSVRC2012"),
        "md5:1d675b47d978889d74fa0da5fadfb00e",
    ),
    TINY_IMAGENET: Published(
        ("tiny-imagenet-200.zip", "tiny-imagenet-200"), "md5:90528d7ca1a48142e341f4ef8d21d0de"
    ),
    THINGS_IMAGES: Published(("images_THINGS.zip", "images_THINGS", "object_images")),
    THINGS_CC0: Published(
        ("images_THINGSplus-CC0.zip", "images_THINGSplus-CC0", "object_images_CC0"),
        "sha256:ed86912f6848ac5cf8b405a727f875295cc081cdd64271e80ae4d607b7d447e3",
    ),
    THINGS_VALIDATION: Published(("validationset.txt",), "md5:920638c5bbc905048ca583a6dcbdc016"),
    THINGS_TRIPLETS: Published(
        ("triplets_large_final_correctednc_correctedorder.csv",),
        "sha256:68f2bbc330b17537881f81b1aa806fc2179b7accecc3a44d54fb25ae3de7f3e5",
    ),
    THINGS_CONCEPTS: Published(
        ("unique_id.txt",),
        "sha256:e2e59d02197e89776034938e7a73940a0823cacac4b6084b56b1d8959816ff76",
    ),
    SPOSE: Published(("spose_embedding_49d_sorted.txt",)),
}


def published(address: Location) -> Published | None:
    """What is known of a public address; None for any other."""
    collections = "|".join(map(re.escape, (IMAGENET_CLASSES, _FASTTEXT)))
    if member := re.fullmatch(rf"(?:{collections})([\w.-]+)", address):
        return Published((member[1],))
    return _PUBLISHED.get(address)
