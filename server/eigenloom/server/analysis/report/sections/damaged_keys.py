"""Recall from noisy and incomplete keys."""

import numpy as np

from eigenloom.arrays import Floats, Pixels
from eigenloom.formats.parts import PARTS, known_without
from eigenloom.server.analysis.intervals import Estimate
from eigenloom.server.analysis.report.content import (
    PAPER,
    Finding,
    Gallery,
    Result,
    Strip,
    Table,
    Verdict,
)
from eigenloom.server.analysis.report.study import SLOW_SPLITS, Study
from eigenloom.server.space.science.codes import Marks
from eigenloom.server.space.science.recall import likeness, recall

TITLE = "Recall from damaged keys"
IDEA = (
    "The memory is addressed by content: show it part of a face, the key, and it returns a whole "
    "one. The plain way passes the key through the memory, holes and all. Where it is known which "
    "pixels are missing, the weights can be solved from the others alone."
)

_NOISE = 50  # the standard deviation, in grey levels
_EYES = PARTS["eyes"][1::2]  # of the height
_PROBES = 12
_DAMAGES = ("Noise", "Eyes hidden", "Half hidden")
_WAYS = ("Key", "Recall", "Solved")
_KINDS = ("Learned", "Novel")


def measure(study: Study) -> Result:
    errors: dict[tuple[str, str, str], list[float]] = {}
    strips: list[Strip] = []
    guessed = []
    for split, seed in zip(study.splits[:SLOW_SPLITS], study.seeds, strict=False):
        model = study.memory(split)
        guessed.append(study.space.fit(split).rmse(slice(0))[split].mean())
        probes = np.concatenate([study.draw(side, _PROBES, seed) for side in (split, ~split)])
        originals, learned = study.faces.pixels[probes], split[probes]
        pictures = {}
        for damage, (keys, known) in zip(_DAMAGES, _damaged(originals, seed), strict=True):
            pictures[damage, "Key"] = keys
            pictures[damage, "Recall"] = recall(model.space, model.eigenvalues, keys).pictures
            if known is not None:
                solved = recall(model.space, model.eigenvalues, keys, known=known)
                pictures[damage, "Solved"] = solved.pictures
        rmse = {
            case: likeness(each.reshape(len(probes), -1), originals.reshape(len(probes), -1))[1]
            for case, each in pictures.items()
        }
        for kind, among in zip(_KINDS, (learned, ~learned), strict=True):
            for case, each in rmse.items():
                errors.setdefault((kind, *case), []).append(each[among].mean())
            if len(strips) < len(_KINDS):
                first = int(among.argmax())
                captions = [f"RMSE {each[first]:.1f}" for each in rmse.values()]
                strips.append(Strip(kind, [each[first] for each in pictures.values()], captions))
    found = {case: Estimate.of(each) for case, each in errors.items()}
    gains = [Estimate.of(np.subtract(guessed, errors["Learned", d, "Recall"])) for d in _DAMAGES]
    noisy, eyeless, halved = (found["Learned", damage, "Recall"] for damage in _DAMAGES)
    finding = Finding(
        f"{PAPER}, after Kohonen",
        "A learned face can be recalled from a noisy or incomplete key.",
        Verdict.together([Verdict.above(gain, 0) for gain in gains]),
        f"Plain recall of a learned face has an RMSE of {noisy:.1f} with noise, {eyeless:.1f} with "
        f"the eyes hidden and {halved:.1f} with half hidden. The mean face, which needs no key, "
        f"has {Estimate.of(guessed):.1f}.\nSolving from the visible half gives "
        f"{found['Learned', 'Half hidden', 'Solved']:.1f} for a learned face, and "
        f"{found['Novel', 'Half hidden', 'Solved']:.1f} for a novel one.",
    )
    gallery = Gallery(
        "Each damaged key, followed by its plain recall and, where pixels are missing, the face "
        "solved from the rest. Errors are from the undamaged photograph.",
        strips,
        [damage if way == "Key" else way for damage, way in pictures],
    )
    return Result(
        f"Autoassociator, Widrow-Hoff, every eigenvector; up to {_PROBES} learned and {_PROBES} "
        f"novel faces a split. The noise is Gaussian, with a deviation of {_NOISE} grey levels. "
        f"Hidden pixels are black: the left half, or the band from {_EYES[0]:.0%} to "
        f"{_EYES[1]:.0%} of the height, where an aligned face has its eyes. The claim holds if "
        f"plain recall beats the mean face for every damage. {study.repeats(SLOW_SPLITS)}",
        [finding],
        [gallery],
        Table(
            {"Faces": "", "Damage": "", **{f"{way} RMSE": ".1f" for way in _WAYS}},
            [
                [kind, damage, *(found.get((kind, damage, way)) for way in _WAYS)]
                for kind in _KINDS
                for damage in _DAMAGES
            ],
        ),
    )


def _damaged(faces: Pixels, seed: int) -> list[tuple[Floats, Marks | None]]:
    """Return the keys of (n, H, W[, 3]) faces for each damage, with the (H, W) known pixels."""
    noise = np.random.default_rng(seed).standard_normal(faces.shape, np.float32) * _NOISE
    damaged: list[tuple[Floats, Marks | None]] = [((faces + noise).clip(0, 255), None)]
    for part in ("eyes", "left"):
        known = known_without(faces.shape[1:], part)
        keys = faces.astype(np.float32)
        keys[:, ~known] = 0
        damaged.append((keys, known))
    return damaged
