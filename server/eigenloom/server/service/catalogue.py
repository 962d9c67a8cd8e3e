"""The models that a server offers, by name."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from eigenloom.errors import InvalidInputError, ModelMismatchError, NotFoundError
from eigenloom.server.space.model import FaceModel
from eigenloom.server.space.model_file import SUFFIX, load_model
from eigenloom.v1 import faces_pb2 as pb


class Catalogue:
    def __init__(self, models: Mapping[str, FaceModel]) -> None:
        self._models = dict(models)

    @classmethod
    def load(cls, sources: Iterable[Path]) -> "Catalogue":
        """Load model files, and those in folders. Each is named by its stem."""
        paths: dict[str, Path] = {}
        for source in sources:
            found = sorted(source.glob(f"[!.]*{SUFFIX}")) if source.is_dir() else [source]
            if not found:
                raise InvalidInputError(f"{source} holds no {SUFFIX} file to serve.")
            for path in found:
                other = paths.setdefault(path.stem, path)
                if other.resolve() != path.resolve():
                    raise InvalidInputError(
                        f"{other} and {path} would both be served as {path.stem!r}. Rename one."
                    )
        return cls({name: load_model(path) for name, path in paths.items()})

    @property
    def names(self) -> list[str]:
        return list(self._models)

    def name_of(self, choice: pb.ModelChoice) -> str:
        """Return the name of the model that `choice` means."""
        name = choice.name
        if not name and len(self._models) == 1:
            return self.names[0]
        if name not in self._models:
            problem = f"There is no model {name[:100]!r}" if name else "Name a model"
            raise NotFoundError(f"{problem}: this server has {', '.join(self._models)}.")
        return name

    def find(self, choice: pb.ModelChoice) -> FaceModel:
        name = self.name_of(choice)
        model = self._models[name]
        if choice.hash and choice.hash != model.hash:
            raise ModelMismatchError(
                f"The server's model {name!r} has changed (from {choice.hash[:12]} to "
                f"{model.hash[:12]}), so these weights would draw another face. Open it again."
            )
        return model
