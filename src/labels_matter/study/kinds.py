"""The register of kinds. A new image source, encoder, objective or measure is added here."""

from typing import TYPE_CHECKING

from labels_matter.analysis.kinds.bridge import Bridge
from labels_matter.analysis.kinds.clustering import Clustering
from labels_matter.analysis.kinds.nearest_prototype import NearestPrototype
from labels_matter.analysis.kinds.of_images import Classification, ModelSimilarity, Robustness
from labels_matter.analysis.kinds.of_prototypes import CategorySimilarity, Readouts, Triplets
from labels_matter.analysis.kinds.rsa import Rsa
from labels_matter.analysis.kinds.search import SearchTable
from labels_matter.analysis.kinds.sweeps import AtEpochs, AtLayers
from labels_matter.analysis.measure import Measure
from labels_matter.images.sources.cifar100 import Cifar100
from labels_matter.images.sources.folder import Folder
from labels_matter.images.sources.imagenet import Ilsvrc2012, ImageNetClasses
from labels_matter.images.sources.images_92 import Images92
from labels_matter.images.sources.source import ImageSource
from labels_matter.images.sources.things import Things, ThingsCc0
from labels_matter.images.sources.tiny_imagenet import TinyImageNet
from labels_matter.images.sources.toy import Toy
from labels_matter.models.encoders.cnn import Cnn
from labels_matter.models.encoders.encoder import Encoder
from labels_matter.models.encoders.timm_model import TimmModel
from labels_matter.models.objectives.contrastive import Contrastive
from labels_matter.models.objectives.labels import Labels
from labels_matter.models.objectives.objective import Objective
from labels_matter.models.objectives.picture_labels import PictureLabels
from labels_matter.models.objectives.pixels import Pixels
from labels_matter.models.objectives.similarities import Similarities
from labels_matter.models.objectives.vectors import Vectors
from labels_matter.study.base import one_of

if TYPE_CHECKING:
    AnyImageSource = ImageSource
    AnyEncoder = Encoder
    AnyObjective = Objective
    AnyMeasure = Measure
else:
    AnyImageSource = one_of(
        Ilsvrc2012,
        ImageNetClasses,
        TinyImageNet,
        Cifar100,
        Things,
        ThingsCc0,
        Folder,
        Toy,
        Images92,
    )
    AnyEncoder = one_of(Cnn, TimmModel, default=Cnn)
    AnyObjective = one_of(Pixels, Labels, Vectors, Similarities, PictureLabels, Contrastive)
    AnyMeasure = one_of(NearestPrototype)

# Every study has those of these that it has the data for.
STANDARD_MEASURES = (
    *(Classification(), Clustering(), Triplets(), Readouts(), Rsa(), Bridge(), Robustness()),
    *(CategorySimilarity(), ModelSimilarity(), AtLayers(), AtEpochs(), SearchTable()),
)
