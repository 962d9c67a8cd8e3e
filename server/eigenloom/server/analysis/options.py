"""What an evaluation is asked to hold out, and how to recognise it."""

from dataclasses import dataclass
from functools import cached_property

from eigenloom.errors import InvalidInputError
from eigenloom.formats.ranges import chosen_eigenvectors
from eigenloom.server.analysis import splits
from eigenloom.server.space.fitting.capacity import EXACT_LIMIT
from eigenloom.server.space.fitting.fit import check_options

MOST_FACES = EXACT_LIMIT


@dataclass(frozen=True)
class EvaluationOptions:
    """The fields are `evaluate`'s options."""

    leave_one_out: bool = False
    folds: int | None = None
    learn: int | None = None
    learn_each: int | None = None
    learn_first: int | None = None
    splits: int | None = None
    seed: int = 0
    method: str = "pca"
    eigenvectors: str | None = None
    components: int | None = None
    variance: float | None = None
    nearest: str = "neighbour"
    distance: str = "euclidean"
    fisherfaces: bool = False

    def __post_init__(self) -> None:
        shared = ("method", "learn", "seed", "components", "variance")
        check_options(**{name: getattr(self, name) for name in shared})
        for name, least in (("folds", 2), ("learn_each", 1), ("learn_first", 1)):
            if (value := getattr(self, name)) is not None and value < least:
                option = name.replace("_", "-")
                raise InvalidInputError(f"--{option} is {value}, but must be {least} or more.")
        if self.splits is not None:
            splits.check_splits(self.splits, 1)
            if not self.is_repeated:
                raise InvalidInputError(
                    "--splits repeats a random draw, so it does nothing with --leave-one-out, "
                    "--folds or --learn-first. Leave one out."
                )
        if self.fisherfaces and self.method != "pca":
            raise InvalidInputError("Fisherfaces are built on --method pca. Leave --method out.")
        _ = self.columns  # a bad range is refused before any photograph is read

    @property
    def is_repeated(self) -> bool:
        """Whether the splits are separate draws, which may each test the same face."""
        return not (self.leave_one_out or self.folds or self.learn_first)

    @property
    def needs_only_span(self) -> bool:
        """Whether the result is the same on any axes that span the learned faces."""
        return not (
            self.columns or self.variance or self.fisherfaces or self.distance == "whitened"
        )

    @cached_property
    def columns(self) -> list[int] | None:
        """The indices of the eigenvectors that were asked for by number."""
        if self.eigenvectors is not None:
            return chosen_eigenvectors(self.eigenvectors, MOST_FACES)
        return list(range(min(self.components, MOST_FACES))) if self.components else None
