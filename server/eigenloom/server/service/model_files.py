"""Following model files as they are added, replaced and removed."""

import logging
import math
import time
from collections.abc import Iterable
from pathlib import Path

from eigenloom.errors import InvalidInputError
from eigenloom.formats.files import MODEL_SUFFIX
from eigenloom.server.service.stamps import Stamp, stamp_of
from eigenloom.server.space.model import FaceModel
from eigenloom.server.space.model_file import load_model

_RETRY_SECONDS = 10.0

_log = logging.getLogger(__name__)


class ModelFiles:
    """The models in some files and folders. Each is named by its file's stem.

    They are read into memory, so that nothing done to a file can touch a model that is in use.
    """

    def __init__(self, sources: Iterable[Path]) -> None:
        self._sources = list(sources)
        self._folders = {source for source in self._sources if source.is_dir()}
        self.models: dict[str, FaceModel] = {}  # replaced, never changed: other threads read it
        self._paths: dict[str, Path] = {}
        self._settled = self._scan()  # each file as it was when it was served, or reported
        self._failed_once: dict[Path, Stamp | None] = {}
        self._retry_at: dict[Path, float] = {}
        for path in self._settled:
            self._check_name(path)
            try:
                self._serve(path)
            except (InvalidInputError, OSError) as error:
                if path in self._sources:
                    raise
                self._report(path, error)
        if not self.models:
            raise InvalidInputError(
                f"{' or '.join(map(str, self._sources))} holds no whole {MODEL_SUFFIX} file to "
                "serve. Make one with `eigenloom-server train`."
            )

    def refresh(self) -> None:
        found = {path: stamp for path, stamp in self._scan().items() if stamp}
        gone = {name for name, path in self._paths.items() if path not in found}
        for name in gone:
            _log.info("No longer serving %s: %s is gone", name, self._paths.pop(name))
        self.models = {name: model for name, model in self.models.items() if name not in gone}
        # A file that was passed over for its name may now have it.
        self._settled = {
            p: s for p, s in self._settled.items() if p in found and p.stem not in gone
        }
        failed_before, self._failed_once = self._failed_once, {}
        for path, stamp in found.items():
            is_due = time.monotonic() >= self._retry_at.get(path, math.inf)
            if stamp == self._settled.get(path) and not is_due:
                continue
            try:
                self._check_name(path)
                self._serve(path)
                _log.info("Serving %s (%s)", path.stem, self.models[path.stem].hash[:12])
            except Exception as error:  # no file may stop the others from being served
                if stamp != failed_before.get(path):  # it may be on its way still
                    self._failed_once[path] = stamp
                    continue
                self._report(path, error)
            else:
                self._retry_at.pop(path, None)
            self._settled[path] = stamp

    def _scan(self) -> dict[Path, Stamp | None]:
        found: dict[Path, Stamp | None] = {}
        for source in self._sources:
            paths = (
                sorted(source.glob(f"[!.]*{MODEL_SUFFIX}")) if source in self._folders else [source]
            )
            found |= {path: stamp_of(path) for path in paths}
        return found

    def _check_name(self, path: Path) -> None:
        other = self._paths.get(path.stem, path)
        if other.resolve() != path.resolve():
            raise InvalidInputError(
                f"{other} and {path} would both be served as {path.stem!r}. Rename one."
            )

    def _serve(self, path: Path) -> None:
        self.models = {**self.models, path.stem: load_model(path, mapped=False)}
        self._paths[path.stem] = path

    def _report(self, path: Path, error: Exception) -> None:
        kept = " The model that was there is still served." if path.stem in self.models else ""
        _log.warning("Passing over %s: %s%s", path.name, str(error) or repr(error), kept)
        # A lack of memory or a disk's fault may pass. What is wrong with a file does not.
        passing = not isinstance(error, InvalidInputError)
        self._retry_at[path] = time.monotonic() + _RETRY_SECONDS if passing else math.inf
