"""Pictures that have no plain ground, such as a face or a landscape. Their light parts light the retina."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from markone.cards.lighting import SMALLEST_PHOTOGRAPH_PIXELS
from markone.cards.polarity import pen_sign
from markone.cards.regions import Tones, blurred


def is_scene(tones: Tones) -> bool:
    """Whether a picture has detail nearly everywhere, broad light and dark parts, and the tones between them."""
    if min(tones.shape) < SMALLEST_PHOTOGRAPH_PIXELS:
        return False
    small = np.asarray(Image.fromarray(tones).resize((32, 32), Image.Resampling.BOX))
    if np.quantile(np.abs(small - blurred(small, 3)), 0.4) < 3.5 or blurred(small, 5).std() < 18:
        return False
    shares = (tones - tones.min()) / np.ptp(tones)
    return bool((np.abs(shares - 0.5) < 0.3).mean() > 0.35) and pen_sign(tones) <= 0


def highlights(tones: Tones) -> NDArray[np.uint8]:
    """The picture without fine detail, exposed so that its mean tone just fires a photocell."""
    broad = blurred(tones, max(tones.shape) // 24 | 1)
    return np.asarray((128 + 128 * (broad - broad.mean()) / broad.std()).clip(0, 255), dtype=np.uint8)
