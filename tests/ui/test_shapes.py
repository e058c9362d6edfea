"""The antialiased shapes."""

import pygame
from pygame import Rect, Surface

from markone.ui.shapes import frame


def test_a_frame_is_whole_along_its_sides_and_smooth_at_its_corners():
    surface = Surface((60, 40), depth=32)
    frame(surface, (255, 255, 255), Rect(5, 5, 50, 30), 3, 8)
    red = pygame.surfarray.array_red(surface)
    assert red[:, 20].nonzero()[0].tolist() == [5, 6, 7, 52, 53, 54]
    assert red[30].nonzero()[0].tolist() == [5, 6, 7, 32, 33, 34]
    assert (red == red[::-1, ::-1]).all()
    assert red[5, 5] == 0
    assert ((red > 40) & (red < 215)).any()
