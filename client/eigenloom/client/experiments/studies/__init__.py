"""Studies: four procedures, answered by a person, a simulated observer or a script."""

from eigenloom.client.experiments.studies.analysis import analyse
from eigenloom.client.experiments.studies.analysis.findings import Findings
from eigenloom.client.experiments.studies.procedures.composite import Composite
from eigenloom.client.experiments.studies.procedures.ratings import Ratings
from eigenloom.client.experiments.studies.procedures.reverse_correlation import ReverseCorrelation
from eigenloom.client.experiments.studies.procedures.staircases import Staircases
from eigenloom.client.experiments.studies.records import Record, read_record, read_records
from eigenloom.client.experiments.studies.running import run_study
from eigenloom.client.experiments.studies.study import Simulated, Study, Timing

__all__ = [
    "Composite",
    "Findings",
    "Ratings",
    "Record",
    "ReverseCorrelation",
    "Simulated",
    "Staircases",
    "Study",
    "Timing",
    "analyse",
    "read_record",
    "read_records",
    "run_study",
]
