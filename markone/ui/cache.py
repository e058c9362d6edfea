"""An LRU cache for sprites that is bounded by memory."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from functools import wraps
from typing import ParamSpec

from pygame import Surface

Arguments = ParamSpec("Arguments")
_OVERHEAD_BYTES = 1000


def sprite_cache(megabytes: float) -> Callable[[Callable[Arguments, Surface]], Callable[Arguments, Surface]]:
    """Like `lru_cache`, but bounded by the size of the surfaces. Callers must not draw on what they get."""

    def decorate(draw: Callable[Arguments, Surface]) -> Callable[Arguments, Surface]:
        sprites: OrderedDict[Hashable, Surface] = OrderedDict()
        held_bytes = 0

        @wraps(draw)
        def fetch(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Surface:
            nonlocal held_bytes
            key = arguments, *keywords.items()
            if (sprite := sprites.get(key)) is not None:
                sprites.move_to_end(key)
                return sprite
            sprite = sprites[key] = draw(*arguments, **keywords)
            held_bytes += _bytes(sprite)
            while held_bytes > megabytes * 1e6 and len(sprites) > 1:
                held_bytes -= _bytes(sprites.popitem(last=False)[1])
            return sprite

        return fetch

    return decorate


def _bytes(sprite: Surface) -> int:
    return sprite.get_pitch() * sprite.height + _OVERHEAD_BYTES
