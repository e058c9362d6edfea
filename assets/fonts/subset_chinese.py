"""Makes the four Chinese fonts here from Debian's fonts-noto-cjk: python assets/fonts/subset_chinese.py

Each holds a standard set of common characters, so that a curator can reword the text, and any others that the
shipped language file uses.
"""

import sys
from contextlib import suppress
from pathlib import Path

from fontTools import subset
from fontTools.ttLib import TTCollection

HERE = Path(__file__).parent
DEBIAN_FOLDER = Path("/usr/share/fonts/opentype/noto")
SCRIPTS = {
    "SC": ("zh-Hans", "gb2312", range(0xA1A1, 0xD7FA)),  # the signs, and the 3,755 characters of level 1
    "TC": ("zh-Hant", "big5", range(0xA140, 0xC67F)),  # the signs, and the 5,401 frequently used characters
}
LATIN_CYRILLIC_AND_PUNCTUATION = (*range(0x20, 0x180), *range(0x400, 0x460), *range(0x2010, 0x2040), 0x2212)


def wanted(language: str, encoding: str, codes: range) -> set[int]:
    text = (HERE.parent / "languages" / f"{language}.toml").read_text(encoding="utf-8")
    for code in codes:
        with suppress(UnicodeDecodeError):
            text += code.to_bytes(2).decode(encoding)
    return {*map(ord, text), *LATIN_CYRILLIC_AND_PUNCTUATION}


def main(folder: Path) -> None:
    for script, standard in SCRIPTS.items():
        for weight in ("Regular", "Bold"):
            collection = TTCollection(folder / f"NotoSansCJK-{weight}.ttc", recalcTimestamp=False)
            font = next(font for font in collection if font["name"].getDebugName(1) == f"Noto Sans CJK {script}")
            options = subset.Options(layout_features=["kern"], hinting=False, name_IDs=["*"], notdef_outline=True)
            subsetter = subset.Subsetter(options)
            subsetter.populate(unicodes=wanted(*standard))
            subsetter.subset(font)
            font.save(HERE / f"NotoSans{script}-{weight}.otf")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else DEBIAN_FOLDER)
