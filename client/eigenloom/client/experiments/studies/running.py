"""Running a study for one participant: plan a trial, get its answer, record it."""

import os
from contextlib import closing
from pathlib import Path

from tqdm import tqdm

from eigenloom.client import Model
from eigenloom.client.experiments.studies.materials import Source, blaming
from eigenloom.client.experiments.studies.observers import Judge, Observer, ScriptObserver, Stimuli
from eigenloom.client.experiments.studies.records import (
    Header,
    Record,
    Recorder,
    has_trials,
    recording,
)
from eigenloom.client.experiments.studies.simulation import SimulatedObserver
from eigenloom.client.experiments.studies.study import Simulated, Study
from eigenloom.client.experiments.studies.trials import Procedure, next_trial, seed_from
from eigenloom.errors import ServerUnavailableError


def run_study(
    model: Model,
    study: Study | Procedure,
    participant: str,
    folder: str | os.PathLike[str],
    *,
    observer: Simulated | Judge | None = None,
    run: int = 1,
    windowed: bool = False,
) -> Record:
    """Run a study, or resume it, and return its record, which is kept in `folder`.

    With no `observer`, a person answers on the screen, and may stop before it is `.complete`.
    """
    study = study if isinstance(study, Study) else Study(study)
    procedure, source = study.procedure, Source(model, study.folder, study.seed)
    with blaming("[design]", " "):
        materials = procedure.materials(source)
    stimuli, length = Stimuli(model, study.finish), procedure.length(materials)
    answering: Observer
    if observer is None:
        from eigenloom.client.experiments.studies.screen.person import Person

        answering = Person(stimuli, study, materials, windowed=windowed)
    elif isinstance(observer, Simulated):
        with blaming("[observer]", " "):
            answering = SimulatedObserver(
                stimuli, procedure, materials, observer, source, participant
            )
    else:
        answering = ScriptObserver(stimuli, procedure, observer)
    header = Header(
        participant,
        run,
        seed_from(study.seed, participant, run),
        length,
        model.name,
        model.hash,
        study.to_table(),
        answering.description,
        materials,
    )
    with closing(answering):
        # After its first trial a study cannot be changed, so a refusal would be for good.
        if not has_trials(Path(folder)):
            with blaming("[finish]", " "):
                answering.stimuli.check(procedure, materials, header.seed)
        with recording(Path(folder), header) as recorder:
            try:
                _sit(procedure, answering, recorder, quiet=observer is None)
            except ServerUnavailableError as error:
                raise ServerUnavailableError(f"{error} {progress(recorder.record)}") from None
    return recorder.record


def progress(record: Record) -> str:
    """Say how far a run has got, and what to do next."""
    header, done = record.header, len(record.entries)
    if record.complete:
        return f"{header.participant} finished {done} trials, which are in {record.path}."
    return (
        f"{header.participant} has done {done} of {header.trials} trials, which are in "
        f"{record.path}. Run the same command to go on."
    )


def _sit(procedure: Procedure, observer: Observer, recorder: Recorder, *, quiet: bool) -> None:
    record = recorder.record
    header, done = record.header, len(record.entries)
    course = procedure.course(header.materials)
    for entry in record.entries:
        course.learn(entry.trial, entry.answer)
    recorder.begin_sitting(observer.begin())
    numbers = range(done + 1, header.trials + 1)
    for number in tqdm(numbers, unit=" trials", disable=quiet or None, delay=1, leave=False):
        trial = next_trial(course, header.seed, number)
        answer = observer.answer(trial)
        if answer is None:
            return
        recorder.add(trial, answer)
        if answer.final:
            break
        course.learn(trial, answer)
    observer.end()
