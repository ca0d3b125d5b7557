"""Fonts for the scripts that DejaVu Sans lacks. Unlike SVG, PNG cannot use the reader's fonts."""

from functools import cache
from importlib.resources import files

from matplotlib.figure import Figure
from matplotlib.font_manager import findfont, fontManager, get_font
from matplotlib.text import Text

# Each family's file, within its package. A character takes the first family that has it.
_FALLBACK_FONTS = {
    "Noto Sans CJK SC": files("noto_cjk_sans_otc") / "NotoSansCJK-Regular.ttc",
    **{
        f"Noto Sans {script}": files(f"fontpkg_noto_sans_{script.lower()}")
        / f"files/NotoSans{script}[wdth,wght].ttf"
        for script in ("Devanagari", "Khmer", "Tamil", "Telugu", "Thai")
    },
}


def add_fallback_fonts(figure: Figure) -> None:
    """Give the fallback families to each text that requires them. This is not thread-safe."""
    for text in figure.findobj(Text):
        if not _get_default_characters().issuperset(text.get_text()):
            text.set_fontfamily(["DejaVu Sans", *_register_fallback_fonts()])
            text.set_fontweight("normal")  # They have no bold.


@cache
def _get_default_characters() -> frozenset[str]:
    return frozenset(map(chr, get_font(findfont("DejaVu Sans")).get_charmap())) | {"\n"}


@cache
def _register_fallback_fonts() -> list[str]:
    for path in _FALLBACK_FONTS.values():
        fontManager.addfont(str(path))
    return list(_FALLBACK_FONTS)
