"""Which pictures the THINGS benchmark used, in words."""

from labels_matter.analysis.photographs import SEEN_BY_PARTICIPANTS
from labels_matter.common.representations import OF_CONCEPTS
from labels_matter.report import words
from labels_matter.report.results import Results


def distinct_representations(results: Results) -> tuple[str, ...]:
    """With one photograph of each concept, its mean is its reference image."""
    used = results["photographs"]
    return OF_CONCEPTS[:1] if len(used) and used.n.nunique() == 1 else OF_CONCEPTS


def photographs_note(results: Results) -> str:
    if results["photographs"].empty:
        return ""
    means, reference = (
        results["photographs"].astype({"concepts": int, "left_out": int}).itertuples()
    )
    sentences = [
        f"The pictures are {means.n:,} photographs of {means.concepts:,} concepts, from "
        f"{means.collection}."
    ]
    if means.left_out:
        sentences.append(
            f"Another {means.left_out:,} are left out, as training may have seen them."
        )
    if len(distinct_representations(results)) == 1:
        sentences.append("Each concept has one, so its mean is also its reference image.")
    elif reference.chosen == SEEN_BY_PARTICIPANTS:
        sentences.append(
            f"The reference images are the {reference.n:,} that participants saw (_01b)."
        )
    else:
        sentences.append(
            "A concept's reference image is its first by file name, which participants may not "
            "have seen."
        )
    sentences.append("Intervals cover the choice of concepts and their photographs.")
    return " ".join(sentences + [words.SPOSE_WAS_FITTED] * ("spose" in results.references))
