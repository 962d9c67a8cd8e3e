"""The Face Research Lab London Set, fetched from a pinned commit."""

import os
from importlib import resources
from pathlib import Path

from tqdm import tqdm

from eigenloom.errors import EigenloomError
from eigenloom.formats.files import replacing
from eigenloom.server.photos.cache import cache_folder
from eigenloom.server.photos.files.listing import CREDIT_FILE

LONDON_CREDIT = (
    "Face Research Lab London Set, by Lisa DeBruine and Benedict Jones (2017), CC BY 4.0, "
    "doi:10.6084/m9.figshare.5047666.v5."
)
LONDON_LABELS = "london_info.csv"
_PATIENCE_S = 30
_COMMIT = "fa8b78fda2d659bb74ce62fcd99c4407551d2a77"
_REPOSITORY = f"https://raw.githubusercontent.com/debruine/webmorphR.stim/{_COMMIT}"


def fetch_london(folder: Path | None = None, mirror: str | None = None) -> Path:
    """Return a folder with the 102 neutral photographs, their .tem files and their labels.

    Only files that are missing or fail their hash are downloaded, so a broken fetch resumes.
    `mirror`, or else EIGENLOOM_LONDON_URL, is the address of a copy of the repository.
    """
    import pooch
    from requests import RequestException

    folder = folder or cache_folder() / "london"
    address = (mirror or os.environ.get("EIGENLOOM_LONDON_URL") or _REPOSITORY).rstrip("/")
    pooch.get_logger().setLevel("WARNING")
    downloader = pooch.HTTPDownloader(timeout=_PATIENCE_S)  # pooch 1.8.0 would wait for ever
    listed = resources.files(__package__).joinpath("london.sha256").read_text("ascii").splitlines()
    folder.mkdir(parents=True, exist_ok=True)
    for line in tqdm(listed, "Fetching London", unit=" files", disable=None, leave=False):
        digest, path = line.split()
        url = f"{address}/{path}"
        try:
            pooch.retrieve(url, digest, path.rpartition("/")[2], folder, downloader=downloader)
        except RequestException as error:
            status = error.response.status_code if error.response is not None else None
            cause = f"HTTP status {status}" if status else "the connection failed"
            raise EigenloomError(
                f"{url} could not be downloaded: {cause}. Check the network, then run "
                "`eigenloom-server fetch london`, which goes on where this stopped."
            ) from error
        except ValueError as error:
            raise EigenloomError(
                f"{url} is not the published file: its hash differs. A proxy or a login page may "
                "be in the way; try again on another network."
            ) from error
    with replacing(folder / CREDIT_FILE) as partial:
        partial.write_text(LONDON_CREDIT, "utf-8")
    return folder
