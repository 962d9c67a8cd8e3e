"""The article's held-out reconstructions, with and without alignment."""

import numpy as np

from eigenloom.arrays import Floats, Pixels
from eigenloom.server.analysis.gram_space import GramSpace
from eigenloom.server.analysis.intervals import Estimate, estimates
from eigenloom.server.analysis.report.content import (
    ARTICLE,
    Finding,
    Gallery,
    Result,
    Strip,
    Table,
    Verdict,
)
from eigenloom.server.analysis.report.study import SLOW_SPLITS, Study
from eigenloom.server.analysis.report.unaligned import load_unaligned
from eigenloom.server.analysis.splits import whole_persons
from eigenloom.server.photos.framing import inner_face
from eigenloom.server.space.science.codes import Indices, Marks
from eigenloom.server.space.science.recall import likeness, rounded

TITLE = "With and without alignment"
IDEA = (
    "Eigenvectors know nothing of eyes or mouths, only of pixels. If the heads are not in the same "
    "place, the eigenvectors are spent on where the head is. This is the article's experiment: "
    "learn some photographs, keep 95% of the variance, and rebuild the others."
)

_LEARNED_SHARE = 100 / 165  # as in the article
_VARIANCE = 0.95
_PROBES = 12
_SHOWN = 6


def measure(study: Study) -> Result:
    faces, seeds = study.faces, study.seeds[:SLOW_SPLITS]
    splits = [whole_persons(study.copies, _LEARNED_SHARE, seed) for seed in seeds]
    probes = [study.draw(~split, _PROBES, seed) for split, seed in zip(splits, seeds, strict=True)]
    method = (
        f"PCA of {_LEARNED_SHARE:.0%} of the photographs, drawn regardless of person as in the "
        f"article; up to {_PROBES} others are rebuilt in each split. {study.repeats(SLOW_SPLITS)}"
    )
    columns = {"Photographs": "", "Eigenvectors for 95%": ".0f", "RMSE": ".1f"}
    counts, rebuilt = _rebuilt(study, study.space, faces.pixels, splits, probes)
    originals = [faces.pixels[each] for each in probes]
    names = [faces.names[face] for face in probes[0][:_SHOWN]]
    photographs = Strip("Photograph", list(originals[0][:_SHOWN]), names)
    if faces.preparation.align == "none":
        errors = [likeness(*pair)[1] for pair in zip(rebuilt, originals, strict=True)]
        strips = [photographs, _strip("Rebuilt", rebuilt[0], errors[0])]
        return Result(
            method,
            figures=[
                Gallery("Held-out photographs of the first split, as they were given.", strips)
            ],
            table=Table(columns, [["as given", counts, Estimate.of(np.mean(errors, axis=1))]]),
            needs=["The comparison needs aligned faces too. Leave out --align none."],
        )

    raw = load_unaligned(study)
    raw_counts, raw_rebuilt = _rebuilt(study, GramSpace(raw.pixels), raw.pixels, splits, probes)
    width, height = faces.preparation.size
    left, top, right, bottom = inner_face(faces.preparation.size, faces.preparation.crop)
    inner = np.s_[
        :, int(top * height) : int(bottom * height) + 1, int(left * width) : int(right * width) + 1
    ]

    def cut(pictures: Pixels, indices: Indices) -> Pixels:
        return np.stack([raw.face_in(*pair) for pair in zip(pictures, indices, strict=True)])

    errors = [
        likeness(made[inner], real[inner])[1] for made, real in zip(rebuilt, originals, strict=True)
    ]
    raw_errors = [
        likeness(cut(made, each)[inner], cut(raw.pixels[each], each)[inner])[1]
        for made, each in zip(raw_rebuilt, probes, strict=True)
    ]
    means = np.array([[a.mean(), b.mean()] for a, b in zip(errors, raw_errors, strict=True)])
    (aligned, unaligned), cost = estimates(means), Estimate.of(np.diff(means))
    finding = Finding(
        ARTICLE,
        "Cropped, aligned faces are rebuilt more truly than raw photographs.",
        Verdict.above(cost, 0),
        f"From brows to mouth, the RMSE is {aligned:.1f} with alignment and {unaligned:.1f} "
        f"without, a difference of {cost:+.1f}. Keeping 95% of the variance takes {counts:.0f} "
        f"eigenvectors with alignment, and {raw_counts:.0f} without.",
    )
    gallery = Gallery(
        "Held-out photographs of the first split. Every error is measured on the inner face.",
        [
            Strip("Unaligned photograph", list(raw.pixels[probes[0][:_SHOWN]]), names),
            _strip("Rebuilt", raw_rebuilt[0], raw_errors[0]),
            Strip("Aligned photograph", photographs.pictures, names),
            _strip("Rebuilt", rebuilt[0], errors[0]),
        ],
    )
    return Result(
        f"{method} A plain background is easy to rebuild, so each unaligned result is first cut as "
        "its photograph was for alignment, and both errors are taken from brows to mouth. The "
        "claim holds if alignment lowers that error.",
        [finding],
        [gallery],
        Table(columns, [["aligned", counts, aligned], ["unaligned", raw_counts, unaligned]]),
    )


def _rebuilt(
    study: Study, space: GramSpace, pixels: Pixels, splits: list[Marks], probes: list[Indices]
) -> tuple[Estimate, list[Pixels]]:
    """Return how many eigenvectors were kept, and each split's probes rebuilt from them."""

    def rebuild(split: Marks, faces: Indices) -> tuple[int, Pixels]:
        fit = space.fit(split)
        count = fit.count_for(_VARIANCE)
        return count, rounded(fit.rebuild(pixels, faces, count))

    counts, pictures = zip(*study.per_split(rebuild, splits, probes), strict=True)
    return Estimate.of(counts), list(pictures)


def _strip(name: str, pictures: Pixels, errors: Floats) -> Strip:
    return Strip(name, list(pictures[:_SHOWN]), [f"RMSE {error:.1f}" for error in errors[:_SHOWN]])
