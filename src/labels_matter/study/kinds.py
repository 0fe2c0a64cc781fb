"""The register of kinds. A new image source, encoder, objective or measure is added here."""

from typing import TYPE_CHECKING

from labels_matter.models.encoders.cnn import Cnn
from labels_matter.models.encoders.encoder import Encoder
from labels_matter.models.objectives.labels import Labels
from labels_matter.models.objectives.objective import Objective
from labels_matter.models.objectives.pixels import Pixels
from labels_matter.models.objectives.vectors import Vectors
from labels_matter.study.base import one_of

if TYPE_CHECKING:
    AnyEncoder = Encoder
    AnyObjective = Objective
else:
    AnyEncoder = one_of(Cnn, default=Cnn)
    AnyObjective = one_of(Pixels, Labels, Vectors)
