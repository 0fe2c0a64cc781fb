"""Where public data is published, and what its files are usually called.

An image source has its own address, in its file under images/sources/.
"""

import re
from dataclasses import dataclass

from labels_matter.study.base import Location

TOY = Location("toy")
# Where a table of vectors is asked for, this names the study's setting `spose`.
STUDYS_SPOSE = Location("spose")

THINGS_VALIDATION = Location("https://osf.io/download/b2a4j/")
THINGS_TRIPLETS = Location("https://osf.io/download/h2smy/")
THINGS_CONCEPTS = Location("https://osf.io/download/2y463/")
SPOSE = Location("https://osf.io/download/4pgk8/")

_FASTTEXT = "https://dl.fbaipublicfiles.com/fasttext/vectors-crawl/"
FASTTEXT_ENGLISH = Location(_FASTTEXT + "cc.en.300.vec.gz")

WORDNET = Location(
    "https://raw.githubusercontent.com/nltk/nltk_data/"
    "005569f5d91002697c5dfd5bced624209af0b3bb/packages/corpora/wordnet.zip"
)

FILES_92 = (
    "https://raw.githubusercontent.com/rsagroup/rsatoolbox/"
    "f1f83cadb7243492a1aae7460466e0f0140b20ac/demos/92imageData/"
)
BEHAVIOUR_92 = Location(FILES_92 + "92_behavRDMs.mat")
IT_92 = Location(FILES_92 + "92_brainRDMs.mat")

# The usual names of THINGS' triplets that many people judged. They are never downloaded.
THINGS_REPEATS = ("testset1.txt", "triplets_noise_ceiling.txt")


@dataclass(frozen=True)
class Published:
    """A public file: its usual name, the names of its unpacked folder, and its checksum."""

    names: tuple[str, ...]
    checksum: str | None = None


_PUBLISHED = {
    BEHAVIOUR_92: Published(
        ("92_behavRDMs.mat",),
        "sha256:7a8e118c144c3840adeeeef6ea0706a0be2b3e80df719af15fbb56fc62562f5f",
    ),
    IT_92: Published(
        ("92_brainRDMs.mat",),
        "sha256:1743f90a15e895798a94318649e80e1123a7e5943a1703fa1dd7c31ea5780b7c",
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
    WORDNET: Published(("wordnet.zip",), "md5:b3f38606f626e54c6f060548546f71f0"),
}


def published(address: Location) -> Published | None:
    """What is known of a public address; None for any other."""
    if member := re.fullmatch(rf"{re.escape(_FASTTEXT)}([\w.-]+)", address):
        return Published((member[1],))
    return _PUBLISHED.get(address)
