"""Small scenarios, written as a user would write them."""

from html.parser import HTMLParser

from PIL import Image

from markone.cards.figures import Pose, figure_picture

SMALL = """
title = "Small"
machines = 4

[cards]
figures = "EXO"
shift_cells = 1.5
copies = 4

[procedure]
passes = 3
"""


def claim(metric="main.accuracy", published=1.0, tolerance=0.1, compare="near", more="", id=""):
    return f"""
[[claims]]
{f'id = "{id}"' if id else ""}
text = "It works."
grade = "reported"
source = ["A book", "a note on it"]
metric = "{metric}"
published = {published}
tolerance = {tolerance}
compare = "{compare}"
{more}
"""


def write(folder, text=SMALL, name="small.toml"):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


def image_folder(folder, labels=("E", "X"), copies=4):
    for label, figure in zip(labels, "EXOT", strict=False):
        (folder / label).mkdir(parents=True)
        for copy in range(copies):
            picture = figure_picture(figure, pose=Pose(turn_degrees=20 * copy), pixels=60)
            Image.fromarray(picture).save(folder / label / f"{copy}.png")
    return folder


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.addresses, self.text = [], [], ""
        self.feed(path.read_text(encoding="utf-8"))
        self.text = " ".join(self.text.split())

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href", "xlink:href")]

    def handle_data(self, data):
        self.text += data
