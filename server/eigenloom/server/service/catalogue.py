"""The models that a server offers, by name, as the caller's token may see them."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from eigenloom.errors import AccessDeniedError, ModelMismatchError, NotFoundError
from eigenloom.server.service.access.tokens import Grant
from eigenloom.server.service.access.visits import current_visit
from eigenloom.server.service.model_files import ModelFiles
from eigenloom.server.space.model import FaceModel
from eigenloom.v1 import faces_pb2 as pb


class Catalogue:
    """Ask it on the call's own task, which is how it knows the caller, and not on a worker."""

    def __init__(self, models: Mapping[str, FaceModel], files: ModelFiles | None = None) -> None:
        self._models = models
        self._files = files

    @classmethod
    def load(cls, sources: Iterable[Path]) -> "Catalogue":
        """Load model files, and those in folders. Each is named by its stem."""
        files = ModelFiles(sources)
        return cls(files.models, files)

    def refresh(self) -> None:
        """Follow changes to the files. It may be slow, and may run on another thread."""
        if self._files:
            self._files.refresh()
            self._models = self._files.models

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
        return self._chosen(choice)[0]

    def find(self, choice: pb.ModelChoice) -> FaceModel:
        name, model = self._chosen(choice)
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

    def _chosen(self, choice: pb.ModelChoice) -> tuple[str, FaceModel]:
        grant, models, name = _grant(), self._models, choice.name
        # Whether or not there is such a model, so that a token learns nothing beyond its scope.
        if name and not grant.covers(name):
            raise AccessDeniedError(
                f"The token {grant.name!r} does not cover the model {name[:100]!r}, only "
                f"{', '.join(grant.models or ())}. Ask the server's administrator."
            )
        if name not in models:
            names = list(filter(grant.covers, models))
            if name or len(names) != 1:
                problem = f"There is no model {name[:100]!r}" if name else "Name a model"
                raise NotFoundError(f"{problem}: this server has {', '.join(names) or 'none'}.")
            name = names[0]
        return name, models[name]


def _grant() -> Grant:
    grant = current_visit.get().grant
    assert grant is not None
    return grant
