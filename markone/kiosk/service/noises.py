"""The machine's noises, synthesised. No recording of the Mark I is known to us, so their character is a guess."""

import numpy as np

from markone.core.arrays import Floats

RATE_HZ = 44_100


def clatter(relays: int, seed: int) -> Floats:
    """Relays that pull in or drop out at nearly the same instant, each with a bounce. Samples lie within +-1."""
    random = np.random.RandomState(seed)
    samples = np.zeros(int(0.09 * RATE_HZ))
    seconds = np.arange(int(0.03 * RATE_HZ)) / RATE_HZ
    for _ in range(relays):
        ring = np.sin(2 * np.pi * random.uniform(1800, 3600) * seconds) * np.exp(-seconds / 0.002)
        knock = np.sin(2 * np.pi * random.uniform(350, 600) * seconds) * np.exp(-seconds / 0.005)
        snap = random.standard_normal(len(seconds)) * np.exp(-seconds / 0.0007)
        click = (0.6 * ring + 0.5 * knock + 0.4 * snap) * random.uniform(0.5, 1)
        start = random.randint(int(0.045 * RATE_HZ)) if relays > 1 else 0
        for offset, strength in ((start, 1), (start + random.randint(130, 350), 0.3)):
            samples[offset : offset + len(click)] += strength * click
    return _at_peak(samples, 0.7)


def whirr() -> Floats:
    """One second of small geared motors, which loops without a seam: every partial makes whole cycles in it."""
    random = np.random.RandomState(0)
    hertz = np.arange(RATE_HZ // 2 + 1)
    spectrum = 0.012 * np.exp(-(((hertz - 900) / 700) ** 2))
    for centre, strength, spread in ((120, 0.35, 1), (240, 0.3, 2), (410, 0.25, 5), (820, 0.12, 9), (1230, 0.05, 14)):
        spectrum += strength * np.exp(-(((hertz - centre) / spread) ** 2)) / np.sqrt(spread)
    spectrum[0] = 0
    return _at_peak(np.fft.irfft(spectrum * np.exp(2j * np.pi * random.random_sample(len(hertz)))), 0.6)


def _at_peak(samples: Floats, peak: float) -> Floats:
    scaled: Floats = samples * (peak / np.abs(samples).max())
    return scaled
