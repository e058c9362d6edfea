"""The card, the bellows camera with its lamps, and the operator, after the Navy's photographs. The floor is y = 0."""

import numpy as np
import pygame
from PIL import Image
from pygame import Surface

from markone.kiosk.activities.stimuli import Stimulus
from markone.kiosk.view.cards import paint_card
from markone.kiosk.view.installation.pen import Pen, Place, outline, rounded
from markone.ui import materials, sprites
from markone.ui.palette import BLACK, INK, STEEL, WHITE, Colour, mix
from markone.ui.shapes import as_image, spaced_along

CARD: Place = 14, -232, 112, 128
CAMERA: Place = -10, -276, 390, 196
"""The card, the camera and its operator."""
WHOLE: Place = 0, -270, 370, 270

_LAMPLIGHT: Colour = (255, 228, 176)
_PAINT: Colour = (142, 152, 148)
_WOOD: Colour = (128, 86, 48)
_SKIN: Colour = (206, 158, 124)
_SHIRT: Colour = (226, 224, 214)
_CLOTH: Colour = (62, 68, 80)
_FAR_EDGE = 0.88
"""The height of the card's far edge, as a share of its near one."""


def paint_studio(pen: Pen) -> None:
    """Everything that is still: all but the figure on the card."""
    if not pen.sees((-30, -280, 420, 300)):
        return
    for x, y, across in ((22, 2, 20), (120, -6, 20), (50, -12, 16), (245, 0, 120), (332, 0, 60)):
        pen.glow(BLACK, x, y, across, 3 + across / 14, 0.9)
    _easel(pen)
    _operator(pen.moved(345, 0))
    pen.haze((190, 220, 255), outline("174,-170 174,-166 131,-122 131,-214"), 1.2, 0.09)
    _crate(pen)
    _camera(pen)
    for y, aim, bend in (
        (-218, 1, "262,-168 264,-214 232,-223 196,-222"),
        (-124, -1, "262,-160 256,-124 228,-117 196,-120"),
    ):
        pen.haze(
            _LAMPLIGHT, [(158, y - 11), (158, y + 13), (40, -168 + 18 * aim + 44), (40, -168 + 18 * aim - 44)], 7, 0.07
        )
        _gooseneck(pen, bend)
        _floodlamp(pen, 168, y, aim)
    pen.slab((70, 76, 76), (254, -174, 17, 20), 2, raised=1.2)
    sprites.knob(pen.surface, pen.at(262.5, -164), 4.4 * pen.scale, 40)


def paint_figure(pen: Pen, stimulus: Stimulus, true_size: bool) -> None:
    """The figure on the card, which is turned toward the camera and so seen in perspective."""
    area = pen.area(CARD)
    flat = Surface((area.height, area.height), depth=32)
    paint_card(flat, flat.get_rect(), stimulus, true_size)
    side, shrink = area.height, 1 - _FAR_EDGE
    slant = side * _FAR_EDGE / area.width, 0, 0, -side * shrink / 2 / area.width, 1, 0, -shrink / area.width, 0
    image = as_image(flat).transform(area.size, Image.Transform.PERSPECTIVE, slant, Image.Resampling.BILINEAR)
    figure = pygame.image.frombytes(image.tobytes(), area.size, "RGB")
    lamplight = Surface(area.size, 0, figure)
    lamplight.fill((255, 244, 218))
    figure.blit(lamplight, special_flags=pygame.BLEND_RGB_MULT)
    pen.surface.blit(figure, area, special_flags=pygame.BLEND_RGB_MAX)


def _easel(pen: Pen) -> None:
    pen.solid(mix(_WOOD, BLACK, 0.55), outline("62,-200 67,-200 52,-12 47,-12"))
    for leg in ("60,-250 66,-250 24,2 17,2", "70,-250 76,-250 122,-6 116,-6", "30,-56 110,-58 110,-53 30,-50"):
        pen.solid(_WOOD, outline(leg), 1, mix(_WOOD, BLACK, 0.5))
    pen.solid((52, 50, 47), outline("6,-240 132,-230 132,-106 6,-96"), 0.4)
    pen.solid((17, 17, 18), outline("8.5,-238.5 131,-229 131,-107 8.5,-97.5"), 0.4)
    pen.glow(_LAMPLIGHT, 80, -168, 52, 62, 0.08)
    pen.solid(mix(_WOOD, WHITE, 0.1), outline("0,-97 138,-107 138,-101 0,-89"), 0.8, mix(_WOOD, BLACK, 0.3))
    pen.slab(STEEL, (60, -241, 16, 8), 1.5, raised=0.8)


def _crate(pen: Pen) -> None:
    """The case that the camera stands on."""
    pen.solid((44, 46, 46), outline("196,-101 292,-101 302,-93 184,-93"), 0.4)
    pen.slab((150, 146, 126), (184, -93, 118, 89), 1)
    materials.grain(pen.surface, pen.area((184, -93, 118, 89)).clip(pen.surface.get_clip()), 1)
    pen.box(BLACK, (184, -93, 118, 89), opacity=0.12)
    pen.haze(BLACK, outline("188,-40 298,-70 298,-8 188,-8"), 5, 0.25)
    for place in ((184, -93, 4, 89), (298, -93, 4, 89), (184, -93, 118, 4), (184, -8, 118, 4), (184, -73, 118, 2)):
        pen.slab(mix(STEEL, BLACK, 0.3), place)
    for x in (204, 282):
        pen.slab(STEEL, (x - 3.5, -78, 7, 12), 1, raised=0.8)
        pen.ball(INK, x + (x - 243) / 4, -1, 4)
    pen.curve(INK, outline("231,-52 231,-42 255,-42 255,-52"), 1.8)
    for x in (231, 255):
        pen.ball(STEEL, x, -52, 2.2)


def _camera(pen: Pen) -> None:
    pen.slab(_PAINT, (200, -111, 92, 13), 1, raised=1)
    pen.slab((34, 36, 38), (246, -193, 42, 82))
    pen.slab(mix(_PAINT, BLACK, 0.15), (240, -194, 50, 48), 1, raised=1)
    pen.slab((62, 64, 64), (212, -140, 22, 29), 1)
    pen.slab(STEEL, (184, -143, 62, 4), 1, raised=0.8)
    # The bellows widen from the lens to the plate of photocells.
    for fold in range(11):
        x, half = 197 + 3.3 * fold, 13 + 1.0 * fold
        for colour, near, far in (((78, 72, 68), 0, 1.65), ((16, 15, 15), 3.3, 1.65)):
            rim = half + 1.8
            pen.solid(
                colour,
                [(x + near, -168 - half), (x + far, -168 - rim), (x + far, -168 + rim), (x + near, -168 + half)],
                0.2,
                mix(colour, BLACK, 0.6),
            )
    for x, top, width in ((192, -188, 5.5), (233, -197, 8)):
        pen.slab(mix(STEEL, BLACK, 0.2), (x, top, width, -141 - top), 1, raised=0.8)
        pen.line(INK, (x + width / 2, top + 5), (x + width / 2, -150), 0.9)
        for y in (-166, -151):
            sprites.knob(pen.surface, pen.at(x + width / 2, y), 3.3 * pen.scale, x + y)
    for x, half, colour in ((186, 8, INK), (183, 9.5, STEEL), (177, 10.5, INK)):
        pen.box(mix(colour, WHITE, 0.4), (x, -168 - half, 6, half), colour, 0.6)
        pen.box(colour, (x, -168.4, 6, half), mix(colour, BLACK, 0.7), 0.6)
    pen.solid(
        (120, 170, 210), rounded(outline("177.5,-178 180,-174 180,-162 177.5,-158 173,-162 173,-174")), 1, (20, 34, 70)
    )
    pen.line(WHITE, (175.6, -173), (175, -169), 1, 0.9)
    pen.solid(mix(_PAINT, WHITE, 0.15), outline("250,-188 272,-188 272,-111 232,-111"), 0.6, mix(_PAINT, BLACK, 0.25))
    pen.solid(mix(_PAINT, BLACK, 0.3), outline("272,-188 280,-186 280,-111 272,-111"), 0.4, mix(_PAINT, BLACK, 0.55))
    pen.slab(_PAINT, (248.5, -191, 32.5, 4.5), 0.6, raised=0.6)
    for x in (252, 260, 268, 277):
        materials.screw(pen.surface, pen.at(x, -188.7), max(0.6, 0.8 * pen.scale))
    sprites.knob(pen.surface, pen.at(221, -130), 5 * pen.scale, -30)


def _gooseneck(pen: Pen, bend: str) -> None:
    points = outline(bend)
    pen.curve(BLACK, points, 3.8)
    pen.curve(mix(STEEL, BLACK, 0.45), points, 2.6)
    path = np.array(rounded(points, closed=False))
    for x, y in np.transpose(spaced_along(path, lambda length: np.arange(0, length, 1.8))).tolist():
        pen.disc(WHITE, x - 0.3, y - 0.4, 0.55, 0.8)


def _floodlamp(pen: Pen, x: float, y: float, aim: int) -> None:
    """A reflector bulb in its socket, tilted down (1) or up (-1) toward the card."""

    def tilted(text: str) -> list[tuple[float, float]]:
        return [(x + across + 0.2 * aim * down, y + down - 0.17 * aim * across) for across, down in outline(text)]

    pen.glow(_LAMPLIGHT, x - 10, y + 2 * aim, 52, 52, 0.42)
    pen.solid((58, 54, 50), tilted("15,-4.6 29,-4.2 31,0 29,4.2 15,4.6"), 1.6)
    pen.solid((200, 170, 110), tilted("12,-4 16,-4 16,4 12,4"), 1)
    bulb = "14,-3.8 8,-4.5 2,-12 -7,-16 -13,-10 -15,0 -13,10 -7,16 2,12 8,4.5 14,3.8"
    pen.solid((238, 226, 200), rounded(tilted(bulb)), 4)
    pen.haze(WHITE, rounded(tilted("-6,-15 -13,-11 -16,0 -13,11 -6,15 -3,0")), 1.2, 1)


def _operator(pen: Pen) -> None:
    """A man in shirt and tie, with a hand on the camera. He is nobody in particular."""

    def part(colour: Colour, text: str, depth: float, shade: float = 0.2) -> None:
        pen.solid(colour, rounded(outline(text)), depth, mix(colour, BLACK, shade))

    part((36, 28, 24), "-6,-14 -19,-14 -25,-9 -38,-7 -39,-2 -20,-2 -4,-2 -4,-7", 1.5)
    part(
        mix(_CLOTH, BLACK, 0.35),
        "-15,-158 10,-158 7,-115 -3,-80 -2,-50 -4,-11 -4,-10 -22,-10 -22,-11 -22,-50 -24,-84 -19,-130",
        4,
        0.4,
    )
    part((46, 34, 28), "13,-12 -3,-12 -9,-6 -22,-3 -23,2 -2,2 15,2 15,-4", 1.5)
    part(
        _CLOTH,
        "-16,-162 -16,-163 16,-165 17,-160 22,-141 16,-112 13,-82 16,-55 14,-9 14,-7 -6,-7 "
        "-6,-9 -5,-50 -9,-82 -17,-128",
        5,
        0.4,
    )
    pen.curve(mix(_CLOTH, BLACK, 0.45), outline("2,-155 3,-120 2,-80 5,-12"), 0.5)
    part(mix(_SKIN, BLACK, 0.18), "-4,-240 10,-244 10,-234 13,-224 -3,-219 -3,-230", 2)
    part(
        _SHIRT,
        "-4,-225 11,-231 19,-219 23,-200 18,-177 19,-163 16,-160 -15,-158 -18,-162 -17,-178 -18,-200 -13,-216",
        6,
    )
    pen.solid((34, 28, 26), outline("-16.5,-161 17,-163.5 17.6,-159 -16.5,-156.5"), 0.6)
    part((96, 30, 30), "-6,-225 -10,-222 -18,-206 -21,-184 -19,-175 -16,-183 -15,-203 -8,-218", 0.8)
    pen.solid(WHITE, outline("-5,-228 11,-234 13.5,-228.5 0,-222.5 -5,-217.5 -7,-224"), 0.8, _SHIRT)
    face = "-8,-264 -13,-258 -14,-252 -12.8,-250.4 -15,-247 -17.6,-243.2 -13.4,-242.2"
    mouth = "-14.2,-239.6 -12.6,-238.7 -13.6,-237.4"
    part(_SKIN, f"{face} {mouth} -12.2,-235.6 -13,-232 -8,-230.6 0,-234 6,-240 13,-248 10,-263", 2.4, 0.1)
    part(
        (52, 38, 30),
        "-15,-259 -14,-265 -3,-269.5 9,-268 15.5,-259 15.5,-249 10.5,-238 6.5,-243 5,-252 "
        "0,-252 -1,-245 -3,-247 -3,-254 -8,-259",
        2.5,
    )
    part(mix(_SKIN, (170, 90, 70), 0.3), "0,-250 4.5,-252 5.4,-246 2.6,-241.5 0.4,-243", 0.7)
    pen.line((52, 38, 30), (-12.8, -252.8), (-7.6, -253), 0.9)
    pen.line(INK, (-11.2, -249.8), (-8.8, -249.9), 0.8)
    pen.haze(BLACK, outline("14,-210 12,-178 4,-162 -16,-162 -10,-180"), 2, 0.3)
    part(_SKIN, "-36,-178 -44,-182 -53,-183 -57,-179 -56,-173 -51,-171 -44,-170 -36,-170", 1.5)
    part(
        _SHIRT,
        "-4,-220 10,-223 16,-208 9,-180 4,-165 -9,-164 -36,-168 -37,-169 -38,-179 -36,-180 -13,-182 -10,-184 -8,-202",
        4,
        0.1,
    )
    pen.solid(WHITE, outline("-32,-180.5 -39,-180 -38,-168.5 -31,-167.5"), 1, _SHIRT)
    for fold in ("-10,-182 -5,-179 -1,-173", "-9,-187 -3,-186 3,-181", "-2,-211 3,-200 4,-190"):
        pen.curve(mix(_SHIRT, BLACK, 0.25), outline(fold), 0.45)
