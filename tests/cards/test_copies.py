import io

import numpy as np
import pytest
from PIL import Image, ImageDraw
from scipy import ndimage

from markone.cards.copies import find_copies, fingerprint
from markone.cards.images import card_from_image
from tests.cards.pictures import ALTERATIONS, scribble


def copies_in(images, answers):
    return find_copies([fingerprint(card_from_image(image)) for image in images], np.array(answers))


def photograph(seed):
    """Smooth random tones, with no plain ground."""
    tones = ndimage.gaussian_filter(np.random.RandomState(seed).rand(120, 120), 4)
    return Image.fromarray((255 * (tones - tones.min()) / np.ptp(tones)).astype(np.uint8))


def square(x, y, half=30):
    image = Image.new("L", (200, 200), 255)
    ImageDraw.Draw(image).rectangle((x - half, y - half, x + half, y + half), 0)
    return image


@pytest.mark.parametrize("make", [scribble, photograph])
@pytest.mark.parametrize("alteration", ALTERATIONS)
def test_an_altered_copy_joins_its_original_and_nothing_else(make, alteration):
    originals = [make(seed) for seed in range(8)]
    found = copies_in([*originals, *map(ALTERATIONS[alteration], originals)], [0, 1] * 8)
    assert found.groups.tolist() == [*range(8)] * 2
    assert found.uniform == ()


def test_a_copy_under_another_label_is_still_a_copy():
    images = [scribble(seed) for seed in range(6)]
    groups = copies_in([*images, ALTERATIONS["turned"](images[0])], [0, 0, 0, 1, 1, 1, 1]).groups
    assert groups.tolist() == [0, 1, 2, 3, 4, 5, 0]


def test_more_copies_than_neighbours_stay_together():
    turned = [scribble(0).rotate(turn, Image.Resampling.BICUBIC, fillcolor=255) for turn in np.linspace(-3, 3, 25)]
    others = [scribble(seed) for seed in range(1, 21)]
    assert copies_in(turned + others, [0] * 40 + [1] * 5).groups.tolist() == [0] * 25 + [*range(25, 45)]


def test_squares_in_nearby_places_are_different_cards_but_a_saved_one_is_a_copy():
    images = [square(x + 3 * step, 80 + 4 * row) for x in (40, 140) for step in range(4) for row in range(4)]
    file = io.BytesIO()
    images[5].save(file, "JPEG", quality=70)
    groups = copies_in([*images, Image.open(file)], [0] * 16 + [1] * 16 + [0]).groups
    assert groups.tolist() == [*range(32), 5]


def test_a_label_of_one_figure_can_still_be_split_and_is_reported():
    poses = [scribble(seed).rotate(0, translate=(3 * step, 0), fillcolor=255) for seed in (0, 1) for step in range(4)]
    found = copies_in(poses, [0] * 4 + [1] * 4)
    assert (found.groups.tolist(), found.uniform) == ([*range(8)], (0, 1))


def test_drawings_photographed_on_the_same_table_are_different_cards():
    images = []
    for seed in range(12):
        table = Image.new("L", (400, 400), 60)
        table.paste(scribble(seed, 240, pen=2), (50 + 30 * (seed % 4), 80))
        images.append(table)
    assert copies_in(images, [0, 1] * 6).groups.tolist() == [*range(12)]


def test_the_ones_and_noughts_of_real_writers_are_not_merged(shared):
    files = [file for digit in "01" for file in sorted((shared / "data/scanned_digits" / digit).iterdir())]
    groups = copies_in(map(Image.open, files), [int(file.parent.name) for file in files]).groups
    assert len(set(groups)) >= 0.95 * len(files)


@pytest.mark.parametrize("alteration", ["turned", "smaller"])
def test_a_copy_of_a_common_shape_is_found_by_its_place(alteration):
    images = [square(x + 9 * step, 60 + 25 * row) for x in (45, 135) for step in range(3) for row in range(3)]
    groups = copies_in([*images, ALTERATIONS[alteration](images[2])], [0] * 9 + [1] * 9 + [0]).groups
    assert groups.tolist() == [*range(18), 2]
