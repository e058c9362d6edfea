"""Users' text in plots, where it may be in any script and of any length."""

from functools import cache

from matplotlib import font_manager

from markone.files.shipped import ASSETS


@cache
def plot_font_families() -> list[str]:
    """For matplotlib's `font.family`: its own sans-serif, and then the shipped Chinese fonts."""
    paths = sorted((ASSETS / "fonts").glob("NotoSans*.otf"))
    for path in paths:
        font_manager.fontManager.addfont(path)
    return ["sans-serif", *dict.fromkeys(font_manager.get_font(path).family_name for path in paths)]


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "\N{HORIZONTAL ELLIPSIS}"
