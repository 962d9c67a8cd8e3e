"""The report's sections. Each is a module with a `TITLE`, an `IDEA` and `measure(study)`."""

from eigenloom.progress import progress
from eigenloom.server.analysis.report.content import Section
from eigenloom.server.analysis.report.sections import (
    alignment,
    categories,
    damaged_keys,
    eigenvalues,
    eigenvectors,
    familiarity,
    identification,
    learning,
    other_race,
    reconstruction,
    second_eigenvector,
    single_weights,
    strangers,
    synthesis,
)
from eigenloom.server.analysis.report.study import Study

IN_ORDER = (
    synthesis,
    eigenvectors,
    second_eigenvector,
    eigenvalues,
    reconstruction,
    damaged_keys,
    learning,
    familiarity,
    categories,
    single_weights,
    other_race,
    alignment,
    identification,
    strangers,
)


def measure_sections(study: Study) -> list[Section]:
    return [
        Section(
            module.__name__.rpartition(".")[2].replace("_", "-"),
            module.TITLE,
            module.IDEA,
            module.measure(study),
        )
        for module in progress(IN_ORDER, "Measuring", len(IN_ORDER), "sections")
    ]
