"""The models that a server offers, by name, as the caller's token may see them."""

import asyncio
import logging
import math
import time
from collections.abc import Callable, Container, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from PIL import Image

from eigenloom.errors import AccessDeniedError, ModelMismatchError, NotFoundError
from eigenloom.server.service.access.tokens import Grant
from eigenloom.server.service.access.visits import current_visit
from eigenloom.server.service.model_files import ModelFiles
from eigenloom.server.space.model import FaceModel
from eigenloom.v1 import faces_pb2 as pb

# A class that arrives together shares one look at the files. No program starts in so short a time.
_FRESH_SECONDS = 0.05
_SLOW_DISK_SECONDS = 3.0

_log = logging.getLogger(__name__)


class Catalogue:
    """Ask it on the call's own task, which is how it knows the caller, and not on a worker."""

    def __init__(self, models: Mapping[str, FaceModel], files: ModelFiles | None = None) -> None:
        self.on_withdrawn: list[Callable[[set[str]], None]] = []  # get the models' names
        self._models = models
        self._files = files
        self._reader = ThreadPoolExecutor(1, "models")
        self._shrinker = ThreadPoolExecutor(1, "miniatures")
        self._looks: list[asyncio.Task[None]] = []  # one that runs, and at most one that waits
        self._busy_since = -math.inf
        self._looked_at = -math.inf

    @classmethod
    def load(cls, sources: Iterable[Path]) -> "Catalogue":
        """Load model files, and those in folders. Each is named by its stem."""
        files = ModelFiles(sources)
        return cls(files.models, files)

    def prepare_thumbnails(self, but: Container[FaceModel] = ()) -> None:
        """Shrink the models in the background. If that fails, a call for thumbnails says why."""
        self._shrinker.submit(Image.preinit)  # the codecs that a first JPEG would wait for
        for model in self._models.values():
            if model not in but:
                self._shrinker.submit(model.space.miniature, 1)

    def close(self) -> None:
        self._shrinker.shutdown(cancel_futures=True)

    async def refresh(self) -> None:
        """Take in changes to the files. Where that is slow, go on with the models as they were."""
        now = time.monotonic()
        self._looks = [look for look in self._looks if not look.done()]
        if not self._looks:
            self._busy_since = now
        if self._files and now - self._looked_at > _FRESH_SECONDS and len(self._looks) < 2:
            self._looked_at = now
            self._looks.append(asyncio.create_task(self._look(self._files)))
        if self._looks and (left := self._busy_since + _SLOW_DISK_SECONDS - now) > 0:
            await asyncio.wait(self._looks, timeout=left)

    async def _look(self, files: ModelFiles) -> None:
        try:
            await asyncio.get_running_loop().run_in_executor(self._reader, files.refresh)
        except OSError as error:  # a network disk may come back
            _log.warning("Cannot look for new models: %s", error)
        before, self._models = self._models, files.models
        self.prepare_thumbnails(but=set(before.values()))
        editions = {name: model.edition for name, model in self._models.items()}
        if withdrawn := {name for name in before if before[name].edition != editions.get(name)}:
            for tell in self.on_withdrawn:
                tell(withdrawn)

    def __len__(self) -> int:
        return len(self._models)

    def __str__(self) -> str:
        """Every model's name, for the administrator."""
        return ", ".join(self._models)

    @property
    def names(self) -> list[str]:
        return list(filter(_grant().covers, self._models))

    def name_of(self, choice: pb.ModelChoice) -> str:
        """Return the name of the model that `choice` means."""
        grant, name = _grant(), choice.name
        covered = ", ".join(grant.models or ())
        # Whether or not there is such a model, so that a token learns nothing beyond its scope.
        if name and not grant.covers(name):
            raise AccessDeniedError(
                f"The token {grant.name!r} does not cover the model {name[:100]!r}, only "
                f"{covered}. Ask the server's administrator."
            )
        if name in self._models:
            return name
        names = self.names
        if not name and len(names) == 1:
            return names[0]
        if covered and not names:
            raise NotFoundError(
                f"The token {grant.name!r} covers only {covered}, which this server does not "
                "have. Ask the server's administrator."
            )
        problem = f"There is no model {name[:100]!r}" if name else "Name a model"
        raise NotFoundError(f"{problem}: this server has {', '.join(names) or 'none'}.")

    def find(self, choice: pb.ModelChoice) -> FaceModel:
        name = self.name_of(choice)
        model = self._models[name]
        if choice.hash and choice.hash != model.hash:
            raise ModelMismatchError(
                f"The server's model {name!r} has changed (from {choice.hash[:12]} to "
                f"{model.hash[:12]}), so these weights would draw another face. Open it again."
            )
        if choice.edition and choice.edition != model.edition:
            raise ModelMismatchError(
                f"The faces or labels of the server's model {name!r} have changed. Open it again."
            )
        current_visit.get().models.add(name)
        return model


def _grant() -> Grant:
    grant = current_visit.get().grant
    assert grant is not None
    return grant
