"""The exhibit as an `App`: it routes input to the visit's screen, and resets between visitors."""

import gc
from collections.abc import Callable
from copy import copy
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import cast

from numpy.random import RandomState
from pygame import Rect

from markone.cards.live.sighting import Camera
from markone.kiosk.activities.categories import X_AND_O
from markone.kiosk.activities.pace import paced
from markone.kiosk.config.exhibit import Exhibit
from markone.kiosk.input import Focus, Place, Presence
from markone.kiosk.narrator import Narrator
from markone.kiosk.screens.meet import Meet
from markone.kiosk.screens.menus import ChoosePair, Menu
from markone.kiosk.screens.preferences import Preferences, choose_language, switch
from markone.kiosk.screens.staff import Lock, Pin, Staff
from markone.kiosk.screens.teaching import begin_lesson
from markone.kiosk.screens.waiting import Attract, Closed, StillThere
from markone.kiosk.service.counts import DailyCounts
from markone.kiosk.service.sound import Sound
from markone.kiosk.view.instruments import InstrumentPool
from markone.kiosk.view.layout import Access
from markone.kiosk.view.page import KioskPage
from markone.kiosk.view.painters import paint_focus
from markone.kiosk.visit import KioskContext, Screen, Visit
from markone.machine.machine import Machine
from markone.spec.units import microseconds
from markone.ui.app import App
from markone.ui.input import Finger, KeyPress, Touch
from markone.ui.language import Language
from markone.ui.page import Button
from markone.ui.palette import ENAMEL, IVORY, mix
from markone.ui.shapes import Point, Size
from markone.ui.viewport import LANDSCAPE, PORTRAIT, Viewport

LONGEST_FRAME_SECONDS = 1.0
SETTLING_SECONDS = 0.26
"""Targets ignore presses for this long after one, so that a double tap does not act on the next screen too, and
drumming fingers cannot make the screen flash."""
SECOND_TAP_SECONDS = 1.0
"""For this long after a touch, a different button that has appeared under that finger ignores it."""
STAFF_HOLD_SECONDS = 3.0
_STAFF_CORNER = Rect(-2000, -2000, 2200, 2180)
_IT_IS = {"it_is_a": ("name.0", "A"), "it_is_b": ("name.1", "B")}
"""The target that each of these keys presses, and the letter on its arcade button."""
_COMMON_BUTTON_COLOUR = mix(IVORY, ENAMEL, 0.75)


class Kiosk(App):
    """The whole exhibit in a window of `size` pixels. It is silent unless it is given `sound`."""

    def __init__(
        self,
        exhibit: Exhibit,
        size: Size,
        *,
        sound: Sound | None = None,
        counts: DailyCounts | None = None,
        camera: Camera | None = None,
        now: Callable[[], datetime] = datetime.now,
        uptime_seconds: float = 0.0,
    ) -> None:
        """`now` is read only for the opening hours. The kiosk's clock and its machine's start at `uptime_seconds`."""
        super().__init__()
        self.touches = 0
        """Presses of the screen and of the keys so far."""
        self._exhibit, self._sound, self._now, self.seconds = exhibit, sound or Sound(), now, uptime_seconds
        instruments = InstrumentPool(Machine(paced(exhibit.spec), ["0", "1"], exhibit.seed))
        rng = RandomState(exhibit.seed % 2**32)
        self._context = KioskContext(
            exhibit, counts or DailyCounts(), instruments, rng, self._go_idle, self._choose_things, camera
        )
        self._lock = Lock(exhibit.pin) if exhibit.pin else None
        self._presence, self._focus = Presence(), Focus()
        self._narrator = Narrator(exhibit, self._sound.say)
        self._by_keys = not exhibit.screen.touch
        self._touched = False
        """Whether the screen has ever been touched. If so, the invitation speaks of touching."""
        self._corner: tuple[Finger, float] | None = None
        self._ignore_until = self.seconds
        self._last_tap: tuple[str | None, Point, float] | None = None
        """The target, the pixel and the time of the last touch that was acted on."""
        self._needs_collection = False
        """Whether a past visitor's drawings may still be held by reference cycles."""
        self._sounding: Machine | None = None
        self._warning: StillThere | None = None
        self.visit = Visit(self._context)
        self.resize(size)
        self._go_idle()

    @property
    def screen(self) -> Screen:
        """The screen in front."""
        return self._warning or self.visit.aside or self.visit.screen

    @property
    def screen_name(self) -> str:
        """Its name, as the status file gives it."""
        return self.screen.name

    @property
    def page(self) -> KioskPage:
        """What is on show at this instant."""
        return cast(KioskPage, super().page)

    def speak(self, language: Language) -> None:
        """Switch the present visit to `language`."""
        self.visit.language = language
        self.invalidate()

    def page_for(self, access: Access, *, by_keys: bool) -> KioskPage:
        """The present screen as another visitor would see it, for proofreading."""
        usual = self.visit.access, self._by_keys, copy(self._focus)
        self.visit.access, self._by_keys = access, by_keys
        page = self.compose()
        self.visit.access, self._by_keys, self._focus = usual
        self.invalidate()
        return page

    def update(self, seconds: float) -> None:
        seconds = min(max(seconds, 0), LONGEST_FRAME_SECONDS)
        super().update(seconds)
        self._presence.wait(0 if self.screen.pauses_idle_timer or self._being_read_to else seconds)
        if self._lock:
            self._lock.barred_seconds = max(0, self._lock.barred_seconds - seconds)
        if self._corner and self.seconds - self._corner[1] >= STAFF_HOLD_SECONDS:
            self._corner = None
            self._ask_pin()
        if self._waiting:
            if self._exhibit.hours.is_open(self._now()) == isinstance(self.screen, Closed):
                self._go_idle()
        else:
            self._check_idle()
        before = self.screen_name
        self.screen.update(seconds)
        if self.screen_name != before:
            self._ignore_until = self.seconds + SETTLING_SECONDS
        self._route_sound()
        self.invalidate()
        self._narrate(seconds)
        if self._needs_collection:
            self._needs_collection = False
            gc.collect()

    # Between visitors

    @property
    def _waiting(self) -> bool:
        return isinstance(self.screen, Attract | Closed)

    def _reset(self) -> None:
        """Forget knobs, drawings and language."""
        self._needs_collection |= "began_teaching" in self.visit.counted
        self.visit.count_end()
        self._narrator.hush()
        self.visit, self._warning = Visit(self._context), None
        self.visit.go(Menu(self.visit))
        self._focus = Focus()
        self.repaint()
        self._context.instruments.wipe()
        self._route_sound()

    def _go_idle(self) -> None:
        self._reset()
        visit = self.visit
        visit.go(
            Attract(visit, microseconds(self.seconds)) if self._exhibit.hours.is_open(self._now()) else Closed(visit)
        )

    def _wake(self, target: str | None, pixel: Point | None) -> None:
        """Open the card, in the language of the invitation that was touched: the target `wake.CODE`.

        A touch on the drawn installation moves in on that part instead, and offers the card from there.
        """
        shot = self.screen.shot if isinstance(self.screen, Attract) else None
        part = shot.part_at(pixel) if shot and pixel and not target else None
        self._reset()
        for language in self._exhibit.languages:
            if target == f"wake.{language.code}":
                self.visit.language = language
        teach = partial(begin_lesson, self.visit, X_AND_O)
        if part:
            self.visit.go(Meet(self.visit, part, "teach", teach))
        else:
            teach()

    def _choose_things(self) -> None:
        self.visit.go(ChoosePair(self.visit))

    def _check_idle(self) -> None:
        idle = self._exhibit.idle
        left = idle.seconds + idle.warning_seconds - self._presence.idle_seconds
        if left <= 0:
            if self.visit.counted:
                self._context.counts.count("idle_resets")
            self._go_idle()
        elif left <= idle.warning_seconds:
            self._warning = self._warning or StillThere(self.visit)
            self._warning.seconds_left = left

    def _route_sound(self) -> None:
        view = self.screen.view
        machine = view.machine if view and (self._exhibit.sound.attract or not self._waiting) else None
        if machine is not self._sounding:
            self._sounding = machine
            self._sound.follow(machine)

    @property
    def _being_read_to(self) -> bool:
        return self.visit.speaking and not self._warning

    def _narrate(self, seconds: float) -> None:
        if self.visit.access.speech and not self._waiting:
            self._narrator.follow(self.page, seconds)
        else:
            self._narrator.hush()
        self.visit.speaking = self._narrator.seconds_left > 0

    def _ask_pin(self) -> None:
        if self._lock:
            self._reset()
            self._presence.idle_seconds = 0
            visit = self.visit
            visit.go(Pin(visit, self._lock, lambda: visit.go(Staff(visit, self._sound, self._exit))))

    def _exit(self) -> None:
        self.wants_exit = True

    # Input

    def takes_touch(self, name: str) -> bool:
        """Whether a touch on this target would act now."""
        if name not in self.page.targets or self.screen.allows_fast_presses:
            return name in self.page.targets
        if self._last_tap:
            last_name, point, seconds = self._last_tap
            is_new = name != last_name and self.page.targets[name].area.collidepoint(point)
            if is_new and self.seconds - seconds < SECOND_TAP_SECONDS:
                return False
        return self.seconds >= self._ignore_until

    def _accept_press(self, place: Place, target: str | None = None, pixel: Point | None = None) -> bool:
        """Note a press, and return whether the screen may act on it. One that wakes the exhibit only wakes it."""
        person = self._presence.press(place)
        self.touches += person
        accepted = not (self._waiting or self._warning)
        if person:
            if not accepted:
                if self._waiting:
                    self._wake(target, pixel)
                self._warning, self._ignore_until = None, self.seconds + SETTLING_SECONDS
            self._note_press()
        return accepted

    def _note_press(self) -> None:
        """The first press of a visit decides whether it starts with speech."""
        visit, start = self.visit, self._exhibit.speech.start
        if visit.press_seconds is None and (start == "always" or (start == "keys" and self._by_keys)):
            visit.access = replace(visit.access, speech=True)
        visit.press_seconds = (visit.press_seconds or (self.seconds,))[0], self.seconds
        self._narrator.hear_press()

    def on_touch(self, touch: Touch) -> None:
        if touch.secondary:
            return
        point = self.viewport.in_design(touch.point)
        in_corner = _STAFF_CORNER.collidepoint(point)
        if self._corner and self._corner[0] == touch.finger and (touch.phase == "up" or not in_corner):
            self._corner = None
        if touch.phase == "up":
            self.visit.screen.lift(touch.finger)
        elif touch.phase == "move":
            self.screen.drag(touch.finger, point)
        else:
            self._by_keys, self._touched = False, True
            if in_corner:
                self._corner = touch.finger, self.seconds
            name = self.page.target_at(touch.point)
            x_mm, y_mm = (pixels / self.page.pixels_per_mm for pixels in touch.point)
            if self._warning and name == "start_over":
                self._warning = None
            ignored = name is not None and not self._waiting and not self.takes_touch(name)
            if not ignored:
                self._last_tap = name, touch.point, self.seconds
            if self._accept_press((x_mm, y_mm), name, touch.point) and not ignored:
                self.visit.pressed_at = touch.point
                if name:
                    self._press_target(name)
                else:
                    self.screen.press(touch.finger, point)

    def on_key(self, press: KeyPress) -> None:
        if press.repeat:
            return
        code = press.key
        action = self._exhibit.keys.action(code, self.visit.language.right_to_left)
        self._by_keys = True
        if self._warning and action == "start_over":
            self._warning = None
        if action == "staff":
            self._presence.press(code)
            self._ask_pin()
        elif action == "speech":
            was_speaking = self.visit.access.speech
            self._accept_press(code)
            if self.visit.access.speech == was_speaking and not self._waiting:
                switch(self.visit, "speech")
        elif self._accept_press(code):
            self.visit.pressed_at = None
            names = list(self.page.targets)
            if action in ("next", "previous"):
                self._focus.move(names, 1 if action == "next" else -1)
            elif action == "select" and self._focus.name:
                self._press_target(self._focus.name)
            elif action == "start_over":
                self._press_target(action)
            elif action in _IT_IS:
                self._press_target(_IT_IS[action][0])
            elif action == "language":
                languages = self._exhibit.languages
                choose_language(self.visit, languages[(languages.index(self.visit.language) + 1) % len(languages)])

    def _press_target(self, name: str) -> None:
        if name in self.page.targets and (self.seconds >= self._ignore_until or self.screen.allows_fast_presses):
            action = self.page.targets[name].action
            self.invalidate()
            self._ignore_until = self.seconds + SETTLING_SECONDS
            before = self.screen_name
            action()
            if self.screen_name != before:
                self._presence.trust()

    # The page

    @property
    def _shown_focus(self) -> str | None:
        return self._focus.name if self._by_keys and not self._waiting else None

    def viewport_for(self, size: Size) -> Viewport:
        return Viewport(size, PORTRAIT if size[1] > size[0] else LANDSCAPE)

    def compose(self) -> KioskPage:
        pixels_per_mm = self._exhibit.screen.pixels_per_mm(self.viewport.size)
        screen, visit = self.screen, self.visit
        by_keys = self._by_keys and not (self._waiting and self._touched and self._exhibit.screen.touch)
        page = KioskPage(
            self.viewport, pixels_per_mm, visit.language, self._shown_focus, visit.access, self._exhibit.museum, by_keys
        )
        screen.compose(page)
        if not self._waiting:
            self._compose_bar(page)
        for action, (name, letter) in _IT_IS.items():
            if by_keys and name in page.targets and action in self._exhibit.keys.model_fields_set:
                page.badge(name, letter)
        self._focus.follow(screen, list(page.targets), page.default)
        if page.focus != self._shown_focus:
            return self.compose()
        if page.focus:
            page.piece(page.targets[page.focus].rect.inflate(14, 14), paint_focus)
        return page

    def _compose_bar(self, page: KioskPage) -> None:
        """The buttons that every screen has."""
        screen, visit = self.screen, self.visit
        at_menu = isinstance(screen, Menu)
        buttons = [(Button("start_over", page.say("keys.start_over"), self._reset, "again"), 24, 212)]
        if not (at_menu or self._warning):
            buttons.append((Button("menu", page.say("keys.menu"), lambda: visit.go(Menu(visit)), "menu"), 244, 180))
        if not isinstance(screen, Preferences | StillThere):
            icons = ("globe", "access") if len(self._exhibit.languages) > 1 else "access"
            button = Button("preferences", page.say("keys.options"), self._offer_preferences, icons)
            buttons.insert(0, (button, page.regions.bar.right - 200, 200))
        for button, left, width in buttons:
            page.small_button(button, page.in_bar(left, width), _COMMON_BUTTON_COLOUR)

    def _offer_preferences(self) -> None:
        self.visit.aside = Preferences(self.visit)
