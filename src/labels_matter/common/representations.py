"""What the triplet table calls its representations, readouts and bounds."""

TRAINING_PROTOTYPES = "training_prototypes"
TEST_PROTOTYPES = "test_prototypes"
SINGLE_EXEMPLARS = "single_exemplars"
TRAINING_PROTOTYPES_FEW = "training_prototypes_few"
TRAINING_PROTOTYPES_ONE = "training_prototypes_one"
PAPER_REPRESENTATIONS = (TRAINING_PROTOTYPES, TEST_PROTOTYPES, SINGLE_EXEMPLARS)
OF_CATEGORIES = (*PAPER_REPRESENTATIONS, TRAINING_PROTOTYPES_FEW, TRAINING_PROTOTYPES_ONE)

CONCEPT_PROTOTYPES = "concept_prototypes"
REFERENCE_IMAGES = "reference_images"
OF_CONCEPTS = (CONCEPT_PROTOTYPES, REFERENCE_IMAGES)

# A bound has no representation.
OF_BOUNDS = "none"
NULL_BOUND, ODD_GROUP = "null_bound", "odd_superordinate"
BAYES_BOUND, NOISE_CEILING = "bayes_bound", "noise_ceiling"
CEILING_LOWER, CEILING_UPPER = "ceiling_lower", "ceiling_upper"
BOUNDS = (NULL_BOUND, BAYES_BOUND, NOISE_CEILING, ODD_GROUP, CEILING_LOWER, CEILING_UPPER)
# A row of the tables that has no feature files.
SPOSE_FITTED = "spose_fitted"

PLAIN, CENTRED, LEARNED = "plain", "centred", "learned"
