"""The report's sections. Each is a module with a `TITLE`, an `IDEA` and `measure(study)`."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from types import ModuleType

from threadpoolctl import threadpool_limits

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
from eigenloom.server.space.fitting.blocks import FEW_FACES
from eigenloom.threads import CORES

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

_MOST_AT_ONCE = 3  # more would only take memory: `damaged_keys` alone is over a third of the work


def measure_sections(study: Study) -> list[Section]:
    """Measure each section on every core or, for few faces, several side by side."""
    measure = partial(_section, study)
    shown = partial(progress, stage="Measuring", total=len(IN_ORDER), unit="sections")
    if len(study.faces.names) > FEW_FACES:
        return list(shown(map(measure, IN_ORDER)))
    with threadpool_limits(1), ThreadPoolExecutor(min(CORES, _MOST_AT_ONCE)) as pool:
        return list(shown(pool.map(measure, IN_ORDER)))


def _section(study: Study, module: ModuleType) -> Section:
    key = module.__name__.rpartition(".")[2].replace("_", "-")
    return Section(key, module.TITLE, module.IDEA, module.measure(study))
