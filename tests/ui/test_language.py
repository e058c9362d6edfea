import unicodedata

import pytest
import tomli_w
from hypothesis import given, settings

from markone.errors import InputError
from markone.kiosk.checks.proofs import missing_glyphs
from markone.kiosk.config.exhibit import load_exhibit
from markone.ui.language import SHIPPED_FOLDER, characters, load_language
from tests.files.helpers import damaged
from tests.kiosk.helpers import written

ENGLISH = load_language(SHIPPED_FOLDER / "en.toml").words
PLAIN = next(key for key, text in ENGLISH.items() if "." in key and "{" not in text)
WITH_BLANK = next(key for key, text in ENGLISH.items() if text.count("{") == 1)
BLANK = ENGLISH[WITH_BLANK].split("{")[1].split("}")[0]


def language_file(folder, code="de", **changes):
    words = {"name": "Deutsch", **ENGLISH, **changes}
    lines = (f"{key}{tomli_w.dumps({'x': text})[1:]}" for key, text in words.items() if text is not None)
    return written(folder, "".join(lines), f"languages/{code}.toml")


def test_a_curator_adds_one_language_and_rewords_another(tmp_path):
    language_file(tmp_path, **{PLAIN: "Grüße"})
    language_file(tmp_path, "en", **{PLAIN: "Howdy"})
    german, english, russian = load_exhibit(written(tmp_path, 'languages = ["de", "en", "ru"]')).languages
    assert (german.name, german.text(PLAIN), english.text(PLAIN)) == ("Deutsch", "Grüße", "Howdy")
    assert russian.name == "Русский"


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({PLAIN: None, f"{PLAIN}x": "a"}, f"unknown key '{PLAIN}x', did you mean '{PLAIN}'"),
        ({PLAIN: " "}, f"{PLAIN} is empty"),
        ({PLAIN: 3}, f"{PLAIN} must be text"),
        ({PLAIN: "a {b"}, "brace without its partner"),
        ({PLAIN: "a {b}"}, "must have no {blank}, but has {b}"),
        ({WITH_BLANK: "{Ding}"}, f"{WITH_BLANK} must have {{{BLANK}}}, but has {{Ding}}"),
        ({"name": None}, "name is missing"),
    ],
)
def test_a_mistake_is_named(tmp_path, changes, cause):
    with pytest.raises(InputError) as refusal:
        load_language(language_file(tmp_path, **changes))
    assert cause in str(refusal.value)
    assert "de.toml" in str(refusal.value)


def test_a_missing_text_comes_from_the_shipped_language_of_that_code_or_else_from_english(tmp_path):
    russian = load_language(language_file(tmp_path, "RU", **{"keys.back": None, "keys.next": "Go"}))
    german = load_language(language_file(tmp_path, **{"keys.back": None}))
    assert (russian.text("keys.back"), russian.text("keys.next"), german.text("keys.back")) == ("Назад", "Go", "Back")
    assert russian.borrowed == german.borrowed == ("keys.back",)


def test_texts_of_an_earlier_release_give_way_unless_the_curator_edited_them(tmp_path, monkeypatch):
    path = language_file(tmp_path, "en", **{"keys.back": "Back", "keys.next": "Onward", "keys.menu": "Menu"})
    today = {key: text for key, text in ENGLISH.items() if key != "keys.finish"}
    today |= {"keys.back": "Go back", "keys.next": "Go on", "keys.menu": "Menu of {count}"}
    monkeypatch.setattr("markone.ui.language._shipped", lambda code: today)
    language = load_language(path)
    assert language.words == today | {"keys.next": "Onward"}
    assert set(language.unused) == {"keys.finish", "keys.menu"}


def test_the_shipped_languages_lack_no_text():
    assert {
        language.code: language.borrowed + language.unused for language in load_exhibit().languages
    } == dict.fromkeys(("en", "ru", "zh-Hans", "zh-Hant"), ())


def test_a_filled_in_label_stays_text(tmp_path):
    language = load_language(language_file(tmp_path, **{WITH_BLANK: f"100% {{{BLANK}}}"}))
    assert language.text(WITH_BLANK, **{BLANK: r"{x} \1 <b>"}) == r"100% {x} \1 <b>"


def test_pasted_text_loses_its_invisible_marks_and_joins_its_accents(tmp_path):
    pasted = unicodedata.normalize("NFD", "Grü\u00adße\u200b й")
    assert load_language(language_file(tmp_path, **{PLAIN: pasted})).text(PLAIN) == "Grüße й"


def test_the_shipped_fonts_hold_every_shipped_character():
    assert missing_glyphs(load_exhibit()) == []


def test_the_chinese_fonts_leave_room_for_rewording():
    simplified, traditional = (language.fonts for language in load_exhibit().languages[2:])
    for fonts, words in ((simplified, "欢迎参观熊猫博物馆"), (traditional, "歡迎參觀熊貓博物館")):
        assert set(words) <= characters(fonts.regular) & characters(fonts.bold)


def test_a_missing_glyph_is_named_with_its_place(tmp_path):
    language_file(tmp_path, **{PLAIN: "\u0905"})
    in_title, in_words = missing_glyphs(load_exhibit(written(tmp_path, 'languages = ["de"]\ntitle = "猫"')))
    assert "猫 (U+732B" in in_title
    assert "the title" in in_title
    assert "U+0905 DEVANAGARI LETTER A" in in_words
    assert PLAIN in in_words


def test_naming_another_font_mends_a_missing_glyph(tmp_path):
    text = 'languages = ["en"]\ntitle = "猫"\n[fonts.en]\nfont = "NotoSansSC-Regular.otf"'
    assert missing_glyphs(load_exhibit(written(tmp_path, text))) == []


@settings(max_examples=60)
@given(content=damaged((SHIPPED_FOLDER / "ru.toml").read_bytes()))
def test_a_damaged_file_is_complete_or_is_refused_by_name(tmp_path_factory, content):
    path = tmp_path_factory.getbasetemp() / "damaged-language.toml"
    path.write_bytes(content)
    try:
        outcome = set(load_language(path).words) == set(ENGLISH)
    except InputError as error:
        outcome = path.name in str(error)
    assert outcome
