"""Running a study for one participant: plan a trial, get its answer, record it."""

import os
from contextlib import closing
from dataclasses import replace

from tqdm import tqdm

from eigenloom.client import Model
from eigenloom.client.experiments.studies.materials import Materials, Source, blaming
from eigenloom.client.experiments.studies.observers import Judge, Observer, ScriptObserver
from eigenloom.client.experiments.studies.pictures import Studio
from eigenloom.client.experiments.studies.recording import Recorder, has_trials, recording
from eigenloom.client.experiments.studies.records import Header, Record
from eigenloom.client.experiments.studies.simulation import SimulatedObserver
from eigenloom.client.experiments.studies.study import Simulated, Study
from eigenloom.client.experiments.studies.trials import Procedure, next_trial, seed_from
from eigenloom.errors import InvalidInputError, ServerUnavailableError
from eigenloom.formats.files import user_path

# Trials that are planned at once, where none depends on an answer. The server then makes the later
# pictures while the earlier ones are judged.
_AHEAD = 1024


def run_study(
    model: Model,
    study: Study | Procedure,
    participant: str = "p1",
    folder: str | os.PathLike[str] | None = None,
    *,
    observer: Simulated | Judge | None = None,
    run: int = 1,
    windowed: bool = False,
) -> Record:
    """Run a study, or resume it, and return its record, which is also kept in any `folder`.

    With no `observer`, a person answers on the screen, and may stop before it is `.complete`.
    """
    if any(isinstance(given, Simulated) or callable(given) for given in (participant, folder)):
        raise InvalidInputError("An observer is given by its keyword. Write observer= before it.")
    for given in (study, observer):
        if isinstance(given, type):
            raise InvalidInputError(f"{given.__name__} is a class. Write {given.__name__}().")
    if observer is None and folder is None:
        raise InvalidInputError("A person's answers must be kept. Give a folder, or an observer.")
    place = None if folder is None else user_path(folder)
    study = study if isinstance(study, Study) else Study(study)
    study = replace(study, finish=study.finish.suited_to(model))
    procedure, source = study.procedure, Source(model, study.folder, study.seed)
    with blaming("[design]", " "):
        materials = procedure.materials(source)
    answering = _observer(observer, study, source, materials, participant, windowed)
    with closing(answering):
        header = Header(
            participant,
            run,
            seed_from(study.seed, participant, run),
            procedure.length(materials),
            model.name,
            model.hash,
            study.to_table(),
            answering.description,
            materials,
        )
        # After its first trial a study cannot be changed, so a refusal would be for good.
        if not (place and has_trials(place)):
            with blaming("[finish]", " "):
                answering.studio.check(procedure, materials, header.seed)
        with recording(place, header) as recorder:
            try:
                _sit(answering, recorder)
            except ServerUnavailableError as error:
                raise ServerUnavailableError(f"{error} {recorder.record.progress}") from None
    return recorder.record


def _observer(
    observer: Simulated | Judge | None,
    study: Study,
    source: Source,
    materials: Materials,
    participant: str,
    windowed: bool,
) -> Observer:
    studio, procedure = Studio(source.model, study.finish), study.procedure
    if observer is None:
        from eigenloom.client.experiments.studies.screen.person import Person

        return Person(studio, study, materials, windowed=windowed)
    if isinstance(observer, Simulated):
        with blaming("[observer]", " "):
            return SimulatedObserver(studio, procedure, materials, observer, source, participant)
    return ScriptObserver(studio, procedure, observer)


def _sit(observer: Observer, recorder: Recorder) -> None:
    record, procedure = recorder.record, observer.procedure
    header, ahead = record.header, 1 if procedure.adaptive else _AHEAD
    course = procedure.course(header.materials)
    record.replay(course)
    recorder.begin_sitting(observer.begin())
    done, quiet = len(record.entries), header.by_person or None
    with tqdm(
        total=header.trials, initial=done, unit=" trials", disable=quiet, delay=1, leave=False
    ) as bar:
        while not record.complete:
            numbers = range(len(record.entries) + 1, header.trials + 1)[:ahead]
            trials = [next_trial(course, header.seed, number) for number in numbers]
            for at, answer in enumerate(observer.answers(trials)):
                course.learn(trials[at], answer)
                recorder.add(trials[at], answer, course.outcome)
                bar.update()
            if len(record.entries) < numbers[-1]:
                return
    observer.end()
