from dataclasses import replace
from functools import cache

import pygame
from numpy.random import RandomState
from pygame.event import Event

from markone.kiosk.checks.visitor import Visitor
from markone.kiosk.config.exhibit import load_exhibit
from markone.kiosk.kiosk import Kiosk

shipped = cache(load_exhibit)


def visitor_at(*keys, size=(640, 360), seed=0, frame_seconds=0.1, awake=True, changes=None, **options):
    """A visitor who has woken a new kiosk and pressed these keys. `changes` are to the shipped exhibit."""
    kiosk = Kiosk(replace(shipped(), **changes or {}), size, **options)
    visitor = Visitor(kiosk, RandomState(seed), frame_seconds)
    if awake:
        visitor.wake()
    visitor.tap(*keys)
    return visitor


def words(kiosk):
    return [lettering.text for _, lettering in kiosk.page.words]


def says(kiosk, key, **values):
    return kiosk.visit.language.text(key, **values) in words(kiosk)


def picture(kiosk):
    """The whole screen, freshly drawn."""
    surface = pygame.Surface(kiosk.page.viewport.size, depth=32)
    kiosk.resize(surface.size)
    kiosk.draw(surface)
    return surface


def click(kiosk, point, **extra):
    for kind in (pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP):
        kiosk.handle(Event(kind, {"button": 1, "pos": point} | extra))
