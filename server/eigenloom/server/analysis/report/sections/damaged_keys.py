"""Recall from noisy and incomplete keys."""

from collections.abc import Iterator
from functools import partial
from itertools import islice, product
from typing import NamedTuple

import numpy as np

from eigenloom.arrays import Floats, Pixels
from eigenloom.formats.parts import PARTS, known_without
from eigenloom.server.analysis.gram_space import GramSpace, mixed, mixed_rmse, products_of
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
from eigenloom.server.space.science.codes import Indices, Marks
from eigenloom.server.space.science.recall import likeness, rounded

TITLE = "Recall from damaged keys"
IDEA = (
    "The memory is addressed by content: show it part of a face, the key, and it returns a whole "
    "one. The plain way passes the key through the memory, holes and all. Where it is known which "
    "pixels are missing, the weights can be solved from the others alone."
)

_NOISE = 50  # the standard deviation, in grey levels
_EYES = PARTS["eyes"][1::2]  # of the height
_PROBES = 12
_HIDDEN = {"Eyes hidden": "eyes", "Half hidden": "left"}
_DAMAGES = ("Noise", *_HIDDEN)
_WAYS = ("Key", "Recall", "Solved")
_KINDS = ("Learned", "Novel")

_Case = tuple[str, str]  # a damage and a way
_CASES = [case for case in product(_DAMAGES, _WAYS) if case != ("Noise", "Solved")]


class _Tried(NamedTuple):
    """The recalls of one split's m probes."""

    learned: Marks  # (m,)
    shares: dict[_Case, Floats]  # (m, n): the sums of faces that are recalled
    rmse: dict[_Case, Floats]  # (m,)
    samples: dict[int, dict[str, Pixels]]  # the keys of the first learned and the first novel probe


def measure(study: Study) -> Result:
    errors: dict[tuple[str, str, str], list[float]] = {}
    faces, fits = study.faces.pixels, islice(study.fits(centre=True), SLOW_SPLITS)
    guessed = [fit.rmse(slice(0))[fit.learned].mean() for fit in fits]
    masks = {name: known_without(faces.shape[1:], part) for name, part in _HIDDEN.items()}
    visible = {name: GramSpace(faces[:, known]) for name, known in masks.items()}
    tried = study.per_split(
        partial(_tried, study, masks, visible), study.splits[:SLOW_SPLITS], study.seeds
    )
    for split in tried:
        for kind, among in zip(_KINDS, (split.learned, ~split.learned), strict=True):
            for case, each in split.rmse.items():
                errors.setdefault((kind, *case), []).append(each[among].mean())
    found = {case: Estimate.of(each) for case, each in errors.items()}
    gains = {d: Estimate.of(np.subtract(guessed, errors["Learned", d, "Recall"])) for d in _DAMAGES}
    noisy, eyeless, halved = (found["Learned", damage, "Recall"] for damage in _DAMAGES)
    finding = Finding.of_cases(
        f"{PAPER}, after Kohonen",
        "A learned face can be recalled from a noisy or incomplete key.",
        {damage: Verdict.above(gain, 0) for damage, gain in gains.items()},
        f"Plain recall of a learned face has an RMSE of {noisy:.1f} with noise, {eyeless:.1f} with "
        f"the eyes hidden and {halved:.1f} with half hidden. The mean face, which needs no key, "
        f"has {Estimate.of(guessed):.1f}.\nSolving from the visible half gives "
        f"{found['Learned', 'Half hidden', 'Solved']:.1f} for a learned face, and "
        f"{found['Novel', 'Half hidden', 'Solved']:.1f} for a novel one.",
    )
    gallery = Gallery(
        "Each damaged key, followed by its plain recall and, where pixels are missing, the face "
        "solved from the rest. Errors are from the undamaged photograph.",
        list(_strips(faces, tried[0])),
        [damage if way == "Key" else way for damage, way in _CASES],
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


def _tried(
    study: Study, masks: dict[str, Marks], visible: dict[str, GramSpace], split: Marks, seed: int
) -> _Tried:
    faces = study.faces.pixels
    probes = np.concatenate([study.draw(side, _PROBES, seed) for side in (split, ~split)])
    originals, learned = faces[probes], split[probes]
    keys = {"Noise": _noisy(originals, seed)}
    keys |= {name: _hidden(originals, known) for name, known in masks.items()}
    shares = _shares(study, split, probes, keys, visible)
    recalled = mixed_rmse(faces, np.stack([*shares.values()]), probes)
    rmse = {(damage, "Key"): likeness(each, originals)[1] for damage, each in keys.items()}
    rmse |= dict(zip(shares, recalled, strict=True))
    samples = {
        at: {damage: each[at].copy() for damage, each in keys.items()}
        for at in (0, int(learned.sum()))
    }
    return _Tried(learned, shares, rmse, samples)


def _strips(faces: Pixels, split: _Tried) -> Iterator[Strip]:
    for kind, (at, keys) in zip(_KINDS, split.samples.items(), strict=True):
        made = mixed(faces, np.stack([each[at] for each in split.shares.values()]))
        pictures: dict[_Case, Pixels | Floats] = dict(zip(split.shares, made, strict=True))
        pictures |= {(damage, "Key"): key for damage, key in keys.items()}
        captions = [f"RMSE {split.rmse[case][at]:.1f}" for case in _CASES]
        yield Strip(kind, [pictures[case] for case in _CASES], captions)


def _shares(
    study: Study, split: Marks, probes: Indices, keys: dict[str, Pixels], seen: dict[str, GramSpace]
) -> dict[_Case, Floats]:
    """Return the (m, n) sums of faces that the probes' keys recall, for each damage and way.

    `seen` holds the faces' visible pixels, for each damage that hides some.
    """
    faces = study.faces.pixels
    products = [
        seen[damage].gram[probes] if damage in seen else products_of(each, faces)
        for damage, each in keys.items()
    ]
    plain = np.split(study.space.shares(split, np.vstack(products)), len(keys))
    shares = {(damage, "Recall"): each for damage, each in zip(keys, plain, strict=True)}
    for damage, space in seen.items():
        shares[damage, "Solved"] = space.shares(split, space.gram[probes])
    return shares


def _noisy(faces: Pixels, seed: int) -> Pixels:
    # A face at a time stays in the cache.
    draw = partial(np.random.default_rng(seed).standard_normal, faces.shape[1:], np.float32)
    return np.stack([rounded(face + draw() * _NOISE) for face in faces])


def _hidden(faces: Pixels, known: Marks) -> Pixels:
    return faces * (known if faces.ndim == 3 else known[..., None])
