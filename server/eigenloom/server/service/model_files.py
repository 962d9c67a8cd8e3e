"""Following model files as they are added, replaced and removed."""

import atexit
import logging
import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path

from eigenloom.errors import InvalidInputError
from eigenloom.server.service.stamps import Stamp, stamp_of
from eigenloom.server.space.model import FaceModel
from eigenloom.server.space.model_file import SUFFIX, load_model

_log = logging.getLogger(__name__)


class ModelFiles:
    """The models in some files and folders. Each is named by its file's stem."""

    def __init__(self, sources: Iterable[Path]) -> None:
        self._sources = list(sources)
        self._folders = {source for source in self._sources if source.is_dir()}
        self.models: dict[str, FaceModel] = {}  # replaced, never changed: other threads read it
        self._paths: dict[str, Path] = {}
        self._leftovers: list[Path] = []
        atexit.register(self._tidy)
        self._seen = self._scan()
        self._tried = dict(self._seen)
        for path in self._seen:
            if other := self._namesake(path):
                raise InvalidInputError(_clash(other, path))
            if path in self._sources:
                self._serve(path, self._snapshot(path))
            else:
                self._try(path)
        if not self.models:
            folders = " or ".join(map(str, self._sources))
            raise InvalidInputError(f"{folders} holds no whole {SUFFIX} file to serve.")

    def refresh(self) -> None:
        """Take in each change that was also there at the last call: a copy takes a while."""
        before, self._seen = self._seen, self._scan()
        self._tried = {path: stamp for path, stamp in self._tried.items() if path in self._seen}
        for name, path in list(self._paths.items()):
            if self._seen.get(path) is None and before.get(path) is None:
                del self._paths[name]
                self.models = {key: model for key, model in self.models.items() if key != name}
                self._tried = {p: stamp for p, stamp in self._tried.items() if p.stem != name}
                _log.info("No longer serving %s: %s is gone", name, path)
        for path, stamp in self._seen.items():
            if stamp and stamp == before.get(path) and stamp != self._tried.get(path):
                self._tried[path] = stamp
                if self._try(path):
                    _log.info("Serving %s (%s)", path.stem, self.models[path.stem].hash[:12])
        self._tidy()

    def _scan(self) -> dict[Path, Stamp | None]:
        found: dict[Path, Stamp | None] = {}
        for source in self._sources:
            paths = sorted(source.glob(f"[!.]*{SUFFIX}")) if source in self._folders else [source]
            found |= {path: stamp_of(path) for path in paths}
        return found

    def _namesake(self, path: Path) -> Path | None:
        other = self._paths.get(path.stem, path)
        return None if other.resolve() == path.resolve() else other

    def _try(self, path: Path) -> bool:
        try:
            if other := self._namesake(path):
                raise InvalidInputError(_clash(other, path))
            self._serve(path, self._snapshot(path))
        except Exception as error:  # no file may stop the others from being served
            kept = " The model that was there is still served." if path.stem in self.models else ""
            _log.warning("Passing over %s: %s%s", path.name, error, kept)
            return False
        return True

    def _serve(self, path: Path, model: FaceModel) -> None:
        self._paths[path.stem] = path
        self.models = {**self.models, path.stem: model}

    def _snapshot(self, path: Path) -> FaceModel:
        """Map a private copy of the file.

        Writing to a mapped file changes its pixels, truncating one kills the process, and Windows
        does not let one be replaced.
        """
        if not path.is_file():
            raise InvalidInputError(f"There is no model file at {path}.")
        copy = Path(tempfile.mkdtemp(prefix="eigenloom-"), path.name)
        self._leftovers.append(copy.parent)
        try:
            stamp = stamp_of(path)
            shutil.copyfile(path, copy)
            if stamp_of(path) != stamp:
                raise InvalidInputError(f"{path} is still being written.")
            return load_model(copy)
        except InvalidInputError as error:
            raise InvalidInputError(str(error).replace(str(copy), str(path))) from error
        finally:
            self._tidy()

    def _tidy(self) -> None:
        """Remove the copies. A mapping outlives its file; Windows refuses until it is unmapped."""
        for folder in self._leftovers:
            shutil.rmtree(folder, ignore_errors=True)
        self._leftovers = [folder for folder in self._leftovers if folder.exists()]


def _clash(first: Path, second: Path) -> str:
    return f"{first} and {second} would both be served as {second.stem!r}. Rename one."
