"""Which font sets which characters: Inter, but the system's for Chinese, Japanese and Korean."""

import re
import unicodedata
from functools import cache

import pygame

from eigenloom.client.graphics import FONTS

_RUNS = re.compile(
    r"(?P<korean>[\u1100-\u11ff\uac00-\ud7ff]+)"
    r"|(?P<han>[\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef]+)"
    r"|[^\u1100-\u11ff\uac00-\ud7ff\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef]+"
)
# As pygame names those of Windows, macOS and Linux. Each font for Han characters has kana too.
_SYSTEM = {
    "korean": "malgungothic,applesdgothicneo,notosanscjkkr,nanumgothic",
    "han": "microsoftyahei,hiraginosansgb,notosanscjkjp,droidsansfallback,wenquanyimicrohei",
}


def runs(text: str, *, bold: bool) -> list[tuple[str, str]]:
    """Return the parts of a line, each with its font's file. Control characters become spaces."""
    if not text.isprintable():
        text = "".join(c if c.isprintable() else " " for c in text)
    # macOS can hand over a file's name with its accents and syllables taken apart.
    found = _RUNS.finditer(unicodedata.normalize("NFC", text))
    return [(_file(run.lastgroup, bold), run[0]) for run in found]


@cache
def _file(script: str | None, bold: bool) -> str:
    if script and (path := pygame.font.match_font(_SYSTEM[script], bold)):
        return path
    return str(FONTS / f"Inter-{'SemiBold' if bold else 'Regular'}.otf")
