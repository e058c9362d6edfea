import math

import numpy as np

import markone
from markone.cards.deck import Deck
from markone.machine.operator import Operator
from markone.panel.app import FrontPanel
from markone.panel.desk import Desk
from markone.panel.playback import Playback
from markone.session.session import Session
from markone.session.sources import open_session
from markone.spec.options import Options
from tests.ui.helpers import pixels

import pygame  # isort: skip

SIZE = 960, 540


def letters(spec=None, **settings):
    """E against X. Keys are written with __ for the dot."""
    return Playback(
        open_session(None, Options(spec=spec, settings={k.replace("__", "."): v for k, v in settings.items()}))
    )


def dots(labels, settings=None, spec="ideal"):
    """A playback with one card of random dots for each label."""
    machine = markone.Machine(markone.load_spec(spec, settings), labels)
    light = (np.random.RandomState(0).rand(len(labels), *machine.light.shape) > 0.6).astype(np.uint8) * 255
    return Playback(
        Session("letters", "dots", machine, Operator(machine, Deck(tuple(labels), light, np.arange(len(labels)))))
    )


def settle(desk):
    while desk.playback.moving:
        desk.tick(0.1)


def pointer_degrees(picture, dial):
    """Where the ivory line of an enlarged knob points, read from the pixels of the whole panel."""
    ys, xs = np.mgrid[: picture.shape[0], : picture.shape[1]] + 0.5
    xs, ys = xs - dial.rect.centerx, ys - dial.rect.centery
    distance = np.hypot(xs, ys) / dial.radius
    ivory = (picture[..., 1] - 130.0).clip(0) * ((distance > 0.2) & (distance < 0.48))
    return math.degrees(math.atan2((ivory * xs).sum(), -(ivory * ys).sum()))


class Visitor:
    """Sends a panel the events that a window would."""

    def __init__(self, playback, size=SIZE):
        self.desk = Desk(playback)
        self.panel = FrontPanel(size, self.desk)

    @property
    def machine(self):
        return self.desk.playback.machine

    def send(self, kind, **fields):
        self.panel.handle(pygame.Event(kind, **fields))

    def type(self, *names):
        for name in names:
            for kind in (pygame.KEYDOWN, pygame.KEYUP):
                self.send(kind, key=getattr(pygame, f"K_{name}"))

    def drag(self, first, *rest):
        self.send(pygame.MOUSEBUTTONDOWN, pos=first, button=1)
        for point in rest:
            self.send(pygame.MOUSEMOTION, pos=point)
        self.send(pygame.MOUSEBUTTONUP, pos=(rest or [first])[-1], button=1)

    def button(self, text):
        self.panel.invalidate()
        targets = self.panel.targets()
        return targets.get(text) or targets[f"teach {text}"]

    def push(self, text):
        self.drag(self.button(text).center)

    def drop(self, path):
        self.send(pygame.DROPFILE, file=str(path))

    def sees(self, rect=None):
        return pixels(self.panel.picture(), rect)
