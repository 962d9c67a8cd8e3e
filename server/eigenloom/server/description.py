"""A model in words and in tables."""

from collections import Counter
from pathlib import Path

from eigenloom.arrays import Label
from eigenloom.formats.tables import write_table
from eigenloom.server.photos.labels.persons import describe_persons
from eigenloom.server.space.fitting.decomposition import variance_shares
from eigenloom.server.space.model import FaceModel

_MOST_CATEGORIES = 6
_MOST_LABELS = 8


def describe(model: FaceModel) -> list[tuple[str, str]]:
    """Return the facts that `info` prints, each with its heading."""
    height, width, *channels = model.space.shape
    learned = int(model.learned.sum())
    faces = f"{len(model.faces)}, all learned"
    if learned < len(model.faces):
        faces = f"{len(model.faces)}: {learned} learned, {len(model.faces) - learned} novel"
        faces += f" (seed {model.training['seed']})" if "seed" in model.training else ""
    preparation = [
        f"{name} {model.preparation[name]}"
        for name in ("align", "crop", "levels")
        if model.preparation.get(name) not in (None, 1)
    ]
    largest = ", ".join(f"{value:.8g}" for value in model.eigenvalues[:3])
    facts = [
        ("Method", model.method),
        ("Faces", faces),
        (
            "Pictures",
            ", ".join([f"{width} x {height} {'colour' if channels else 'grey'}", *preparation]),
        ),
        ("Landmarks", _describe_landmarks(model)),
        ("Eigenvectors", _describe_eigenvectors(model)),
        ("Eigenvalues", largest + (", ..." if model.space.rank > 3 else "")),
        ("Solver", _describe_solver(model)),
        ("Persons", describe_persons(model.persons) if model.persons else "not known"),
        *(("Label", f"{name}: {_describe_label(label)}") for name, label in model.labels.items()),
        ("Credit", model.credit),
        ("Hash", model.hash),
    ]
    return [(heading, text) for heading, text in facts if text]


def describe_training(model: FaceModel) -> list[str]:
    """Return the sentences that `train` ends with."""
    sentences = [
        f"Learned {model.learned.sum()} of {len(model.faces)} faces by {model.method}. "
        f"Eigenvectors: {_describe_eigenvectors(model)}. Solver: {_describe_solver(model)}."
    ]
    if model.space.rank < (asked := model.training["components"] or 0):
        sentences.append(f"These faces differ in too few ways to give {asked} eigenvectors.")
    # A glance at these shows a code for no value, or a category that was typed in two ways.
    labels = [f"{name}: {_describe_label(label)}." for name, label in model.labels.items()]
    if len(labels) > _MOST_LABELS:
        labels[_MOST_LABELS:] = ["`eigenloom-server info` shows the other labels."]
    return sentences + labels


def write_eigenvalues(model: FaceModel, path: Path) -> None:
    """Write each eigenvalue, its share of their total, and the share that `--variance` counts."""
    values, reached = model.eigenvalues, 0.0
    rows = []
    for at, (value, part) in enumerate(zip(values.tolist(), _shares(model), strict=True)):
        reached = min(reached + part, 1.0)
        rows.append((at + 1, value, value / model.eigenvalue_total, reached))
    write_table(path, ["number", "eigenvalue", "share", "cumulative_variance"], rows)


def write_profiles(model: FaceModel, path: Path) -> None:
    """Write every face's weights, in a table that `eigenloom render --weights` reads."""
    weights = [f"w{number}" for number in range(1, model.space.rank + 1)]
    columns = ["number", "face", "learned", "model_hash", *weights]
    rows = (
        [at + 1, name, int(model.learned[at]), model.hash] for at, name in enumerate(model.faces)
    )
    write_table(path, columns, rows, (profile.tolist() for profile in model.profiles))


def _describe_eigenvectors(model: FaceModel) -> str:
    whole = "what eigenvector 1 leaves" if model.method == "autoassociator" else "the variance"
    groups = [
        f"{name} {group.start + 1}-{group.stop}" for name, group in model.space.groups.items()
    ]
    kinds = f" ({', '.join(groups)})" if groups else ""
    return f"{model.space.rank}{kinds}, holding {sum(_shares(model)):.2%} of {whole}"


def _describe_solver(model: FaceModel) -> str:
    error = model.training.get("error")
    if error is None:
        return "exact"
    return f"not exact (block Krylov); each eigenvalue is within {100 * error:.2g}% of a true one"


def _describe_landmarks(model: FaceModel) -> str:
    template = model.preparation.get("template")
    if not template:
        return ""
    return f"{len(template['points'])}, {'found' if template['is_found'] else 'from files'}"


def _shares(model: FaceModel) -> list[float]:
    centre = model.method != "autoassociator"
    return list(
        map(float, variance_shares(model.eigenvalues, model.eigenvalue_total, centre=centre))
    )


def _describe_label(label: Label) -> str:
    known = [value for value in label if value is not None]
    numbers = [value for value in known if not isinstance(value, str)]
    if numbers:
        parts = [
            f"{min(numbers):.6g} to {max(numbers):.6g}, mean {sum(numbers) / len(numbers):.6g}"
        ]
    else:
        counts = Counter(known)
        parts = [f"{value} ({count})" for value, count in counts.most_common(_MOST_CATEGORIES)]
        if len(counts) > _MOST_CATEGORIES:
            parts.append(f"{len(counts) - _MOST_CATEGORIES} more")
    unknown = f"; unknown for {len(label) - len(known)}" if len(known) < len(label) else ""
    return ", ".join(parts) + unknown
