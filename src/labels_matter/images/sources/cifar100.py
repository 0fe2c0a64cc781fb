"""The image source `cifar100`, from its binary version, which holds no pickles."""

import gzip
import tarfile
import zlib
from collections import Counter
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Literal

from pydantic import Field

from labels_matter.common.errors import InputError
from labels_matter.images.sources.folders import inside
from labels_matter.images.sources.source import MAX_FILE_BYTES, Entry, Source, image_id
from labels_matter.images.sources.stored import Checksum, Labelled
from labels_matter.io.assets import Asset, Finder
from labels_matter.study.addresses import Published
from labels_matter.study.base import Location
from labels_matter.study.taxonomy import BASIC, Taxonomy

_FOLDER = "cifar-100-binary"
_NAMES = "fine_label_names.txt"
_SIDE = 32
# A byte for the group, one for the class, and the red, green and blue planes, row by row.
_RECORD = 2 + 3 * _SIDE**2


class Cifar100(Labelled):
    """CIFAR-100's binary archive, or its folder. By the column `folder`, or else `basic`."""

    title = "CIFAR-100"
    address = Location(f"https://www.cs.toronto.edu/~kriz/{_FOLDER}.tar.gz")
    published = Published((f"{_FOLDER}.tar.gz", _FOLDER), "md5:03b5dce01913d631647c71ecec9e9cb8")
    classes = 100

    kind: Literal["cifar100"] = "cifar100"
    part: Literal["train", "test"] = Field("train", description="Which of its two sets to take.")
    checksum: Checksum = None

    def default_column(self, taxonomy: Taxonomy) -> str:
        return "folder" if "folder" in taxonomy.ids else BASIC

    def plan(self, taxonomy: Taxonomy | None, finder: Finder) -> Source:
        categories = None if taxonomy is None else self.class_ids(taxonomy, finder)
        size = 500 if self.part == "train" else 100
        sizes = (size,) * (len(categories) if categories else self.classes)
        root = self.local(finder)
        if root and root.is_dir():
            asset = Asset(root, finder.fingerprint(self._in_folder(root)))
        else:
            asset = self.find(finder, self.checksum)
        return Source(self, (asset,), categories, sizes)

    def entries(self, source: Source) -> list[Entry]:
        path = source.assets[0].path
        if path.is_dir():
            files = {name: file.read_bytes() for name, file in self._in_folder(path).items()}
        else:
            files = self._in_archive(path)
        names = files[_NAMES].decode(errors="replace").split()
        records = memoryview(files[f"{self.part}.bin"])
        counts = Counter(labels := records[1::_RECORD])
        # All classes are of one size, which shows a file that was cut between two records.
        is_even = set(counts) == set(range(len(names))) and len(set(counts.values())) == 1
        if len(records) % _RECORD or not is_even:
            raise InputError(
                f"{path} is cut off or damaged: {self.part}.bin does not hold the same number of "
                f"whole pictures for each class in {_NAMES}. Fetch it again."
            )
        wanted = set(source.categories or names)
        return [
            Entry(image_id(name, f"{self.part}_{row:05}.png"), name, partial(_png, records, row))
            for row, label in enumerate(labels)
            if (name := names[label]) in wanted
        ]

    @property
    def _needed(self) -> tuple[str, str]:
        return _NAMES, f"{self.part}.bin"

    def _in_folder(self, root: Path) -> dict[str, Path]:
        files = {name: inside(root, _FOLDER) / name for name in self._needed}
        self._check(root, {name: f.stat().st_size for name, f in files.items() if f.is_file()})
        return files

    def _in_archive(self, path: Path) -> dict[str, bytes]:
        files, sizes = {}, {}
        try:
            with tarfile.open(path) as tar:
                for member in tar:
                    name = PurePosixPath(member.name).name
                    if member.isfile() and name in self._needed:
                        sizes[name] = member.size
                        if member.size > MAX_FILE_BYTES:
                            break
                        files[name] = tar.extractfile(member).read()  # type: ignore[union-attr]
                tar.fileobj.read(tarfile.RECORDSIZE * 2)  # gzip checks its content at the very end.
        except (tarfile.TarError, EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise InputError(f"{path} is not a whole tar archive. Fetch it again.") from error
        self._check(path, sizes)
        return files

    def _check(self, place: Path, sizes: dict[str, int]) -> None:
        if max(sizes.values(), default=0) > MAX_FILE_BYTES:
            raise InputError(f"{place} holds a file past the limit of {MAX_FILE_BYTES >> 20} MB.")
        if missing := [name for name in self._needed if name not in sizes]:
            raise InputError(
                f"{place} lacks {' and '.join(missing)}. Use CIFAR-100's binary version, "
                f"{self.address}. The Python version is not read, as its pickles can run code."
            )


def _png(records: memoryview, row: int) -> bytes:
    import numpy as np

    from labels_matter.images.decoding import encode

    planes = np.frombuffer(records, np.uint8, _RECORD - 2, row * _RECORD + 2)
    return encode(planes.reshape(3, _SIDE, _SIDE).transpose(1, 2, 0), "PNG", compress_level=0)
