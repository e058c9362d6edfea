"""Near-duplicate detection: which cards are copies of one picture, so that no split may part them.

Cards that merely look alike form a continuum, while copies form a tight cluster that stands well apart from all else.
So cards are clustered by single linkage, and only such isolated clusters count. Three distances are tried: one for a
figure that was turned, moved or resized; one for a photograph that was, whose figure may come out differently each
time; and one for a picture that was only saved again, resized or turned about its middle.
"""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from markone.cards.card import Card
from markone.cards.segmentation.morphology import bounds, padded
from markone.core.arrays import slices

Indices = NDArray[np.int64]
Vectors = NDArray[np.float32]

_GRID = 12
"""Samples each way in a fingerprint."""
_STEPS = np.arange(_GRID) - (_GRID - 1) / 2
_BLUR = 0.6
_BACKGROUND_BLUR = 2.0
"""Standard deviations, in steps of the grid."""
_FIGURE_RADII = 4.4
"""The width of the grid on a figure, in its radii of gyration."""
_THUMBNAIL_PIXELS = 64
_PICTURE_SHARE = 0.75
"""The width of the grid on a picture. It leaves out the edges, which turning fills with new pixels."""
_SMALL_FIGURE = 1 / 3
"""A figure below this share of its card is only a blob in the thumbnail."""

_MOST_TURN_RADIANS = 0.09
_MOST_SHIFT_STEPS = 1.0


class _Tightness(NamedTuple):
    """When a cluster is copies. Distances are between vectors of length 1."""

    longest_link: float
    ratio: float
    margin: float

    def isolation(self, link: float) -> float:
        """How far away all other cards must be from a cluster whose longest link is this."""
        return self.ratio * link + self.margin


_SAME_FIGURE = _Tightness(0.12, 2.0, 0.09)
_MOVED_PICTURE = _Tightness(0.22, 1.5, 0.12)
_SAME_PICTURE = _Tightness(0.08, 1.5, 0.05)

_MOST_OF_A_LABEL = 2 / 3
"""A shape that a larger share of a label's pictures has is what the label means, and no sign of copying."""
_MOST_SAVES = 12
"""A longer chain of nearly equal pictures is a continuum, such as discs of every size."""
_NEIGHBOURS = 16
_BLOCK_CARDS = 128


@dataclass(frozen=True, slots=True)
class Fingerprint:
    """What is kept of a card to recognise its copies. The arrays have one column for each point of a grid."""

    digest: bytes
    """Of the picture's pixels."""
    figure: NDArray[np.float16]
    """The blurred figure, centred and scaled, and then its derivative by turning."""
    picture: NDArray[np.float16]
    """The picture's blurred detail, and then its derivatives by turning, moving across and moving down."""
    covered: NDArray[np.bool_]
    """The points of the picture that are near the figure. None are if the figure is small."""


@dataclass(frozen=True)
class Copies:
    """What `find_copies` found."""

    groups: Indices
    """[cards]: the index of the first card that each is a copy of; its own if there is none."""
    uniform: tuple[int, ...]
    """The labels whose pictures are all one figure in different poses, and were not grouped for that."""


def fingerprint(card: Card) -> Fingerprint:
    """The fingerprint of a card that is not blank."""
    ink = padded(card.figure[bounds(card.figure >= 128)], 1).astype(np.float32)
    (y, y_variance), (x, x_variance) = _moments(ink.sum(axis=1)), _moments(ink.sum(axis=0))
    step = _FIGURE_RADII * np.sqrt(y_variance + x_variance) / _GRID
    figure = _sampled(ink, (y, x), step, _BLUR)[:2]

    grey, cover = (_thumbnail(pixels) for pixels in (card.picture, card.figure))
    grid = (_THUMBNAIL_PIXELS / 2, _THUMBNAIL_PIXELS / 2), _PICTURE_SHARE * _THUMBNAIL_PIXELS / _GRID
    grey = grey - np.median(grey)
    picture = _sampled(grey, *grid, _BLUR) - _sampled(grey, *grid, _BACKGROUND_BLUR)
    near = _sampled(cover, *grid, _BLUR)[0]
    covered = (near > near.max() / 10) & (max(ink.shape) >= _SMALL_FIGURE * max(card.figure.shape))

    digest = hashlib.sha256(repr(card.picture.shape).encode() + card.picture.tobytes()).digest()
    return Fingerprint(digest, _normalised(figure), _normalised(picture), covered)


def find_copies(fingerprints: Sequence[Fingerprint], answers: Indices) -> Copies:
    """Group the cards that are copies of one picture: exact, saved again, resized, or slightly turned or moved.

    Args:
        fingerprints: One for each card.
        answers: [cards]: each card's label. A shape that fills a label, or that recurs in several, is not a copy.
    """
    first_seen: dict[bytes, int] = {}
    exact = np.array([first_seen.setdefault(each.digest, card) for card, each in enumerate(fingerprints)])
    distinct = np.unique(exact)
    figures, pictures, covered = (
        np.stack([getattr(fingerprints[card], part) for card in distinct]) for part in ("figure", "picture", "covered")
    )
    labels = answers[distinct]
    label_sizes = np.bincount(labels)

    def same_figure(one: Indices, other: Indices) -> Vectors:
        return _length(_residual(figures[one], figures[other]))

    def moved_picture(one: Indices, other: Indices) -> Vectors:
        # Near the figure too, or all that was photographed on one table would be one picture.
        residual, near = _residual(pictures[one], pictures[other]), covered[one] | covered[other]
        near_figure = _length(residual * near) / (_length(pictures[one, 0] * near) + 1e-6)
        return np.where(covered[one].any(axis=1), np.maximum(_length(residual), near_figure), 1)

    def same_picture(one: Indices, other: Indices) -> Vectors:
        # The figure counts too, since a small one hardly shows in the picture.
        unshifted = _length(_residual(pictures[one, :2], pictures[other, :2]))
        return np.maximum(unshifted, same_figure(one, other) / 3)

    def recurs(cluster: Indices) -> bool:
        return bool(np.count_nonzero(np.bincount(labels[cluster]) > 1) > 1)

    def is_common(cluster: Indices) -> bool:
        counts = np.bincount(labels[cluster], minlength=len(label_sizes))
        return recurs(cluster) or bool((counts > np.maximum(_MOST_OF_A_LABEL * label_sizes, 1)).any())

    copies, uniform, common = [], [], np.zeros(len(distinct), bool)
    for cluster in _isolated_clusters(_neighbours(figures[:, 0]), same_figure, _SAME_FIGURE):
        if not is_common(cluster):
            copies.append(cluster)
            continue
        common[cluster] = True
        if np.array_equal(np.sort(cluster), np.flatnonzero(labels == labels[cluster[0]])):
            uniform.append(int(labels[cluster[0]]))
    # Within a common shape, two poses are alike only by chance.
    copies = [cluster for cluster in copies if not common[cluster].any()]
    pairs = _neighbours(pictures[:, 0])
    moved = _isolated_clusters(pairs, moved_picture, _MOVED_PICTURE)
    copies += [cluster for cluster in moved if not common[cluster].any() and not is_common(cluster)]
    saved = _isolated_clusters(pairs, same_picture, _SAME_PICTURE)
    copies += [cluster for cluster in saved if len(cluster) <= _MOST_SAVES]

    groups = distinct[_merged(copies, len(distinct))][np.searchsorted(distinct, exact)]
    return Copies(groups, tuple(sorted(label for label in uniform if np.ptp(groups[answers == label]))))


def _thumbnail(pixels: NDArray[np.uint8]) -> Vectors:
    small = Image.fromarray(pixels).convert("L").resize((_THUMBNAIL_PIXELS,) * 2, Image.Resampling.BILINEAR)
    return np.asarray(small, np.float32)


def _moments(profile: Vectors) -> tuple[float, float]:
    """The mean and variance of position, where each pixel is evenly filled."""
    places = np.arange(len(profile)) + 0.5
    total = profile.sum(dtype=np.float64)
    mean = float((places * profile).sum() / total)
    return mean, float(((places - mean) ** 2 * profile).sum() / total) + 1 / 12


def _sampled(image: Vectors, centre: tuple[float, float], step: float, blur: float) -> Vectors:
    """[4, points]: a Gaussian blur on the grid, and its derivatives by a radian of turn and a step across and down."""
    rows, columns = (_kernel(middle, pixels, step, blur) for middle, pixels in zip(centre, image.shape, strict=True))
    blurred = rows @ image @ columns.T
    value, across, down = blurred[:_GRID, :_GRID], blurred[:_GRID, _GRID:], blurred[_GRID:, :_GRID]
    return np.array([value, across * _STEPS[:, None] - down * _STEPS, across, down], np.float32).reshape(4, -1)


@lru_cache(8)
def _kernel(middle: float, pixels: int, step: float, blur: float) -> Vectors:
    """[2 * _GRID, pixels]: the weights of a blur along one axis, and then those of its derivative."""
    offsets = ((np.arange(pixels) + 0.5 - middle) / step - _STEPS[:, None]) / blur
    weights = np.exp(-(offsets**2) / 2) / blur
    return np.concatenate([weights, weights * offsets / blur], dtype=np.float32)


def _normalised(rows: Vectors) -> NDArray[np.float16]:
    return np.asarray(rows / (np.linalg.norm(rows[0]) + 1), np.float16)


def _length(vectors: NDArray[np.floating]) -> Vectors:
    return np.asarray(np.linalg.norm(vectors.astype(np.float32), axis=-1))


def _residual(one: NDArray[np.float16], other: NDArray[np.float16]) -> Vectors:
    """[pairs, points]: the difference that the best small motion leaves, as in Simard's tangent distance."""
    difference = other[:, 0].astype(np.float32) - one[:, 0]
    tangents = (one[:, 1:].astype(np.float32) + other[:, 1:]) / 2
    most = np.array([_MOST_TURN_RADIANS, _MOST_SHIFT_STEPS, _MOST_SHIFT_STEPS])[: tangents.shape[1]]
    gram = tangents @ tangents.mT + 1e-4 * np.eye(len(most))
    motion = np.linalg.solve(gram, tangents @ difference[..., None])[..., 0].clip(-most, most)
    return np.asarray(difference - (motion[:, None].astype(np.float32) @ tangents)[:, 0])


def _neighbours(vectors: NDArray[np.float16]) -> Indices:
    """[pairs, 2]: each card with the few whose vectors are nearest to its own."""
    points, count = vectors.astype(np.float32), min(_NEIGHBOURS + 1, len(vectors))
    blocks = (points[part] for part in slices(len(points), _BLOCK_CARDS))
    nearest = np.vstack([np.argpartition(block @ points.T, -count, axis=1)[:, -count:].copy() for block in blocks])
    pairs = np.sort(np.column_stack([np.arange(len(points)).repeat(count), nearest.ravel()]), axis=1)
    return np.unique(pairs[pairs[:, 0] != pairs[:, 1]], axis=0)


def _isolated_clusters(
    pairs: Indices, distance: Callable[[Indices, Indices], Vectors], tightness: _Tightness
) -> Iterator[Indices]:
    """Every cluster of single linkage that is tight and isolated. One may hold another."""
    from scipy.cluster.hierarchy import DisjointSet

    if not len(pairs):
        return
    size = _BLOCK_CARDS * _NEIGHBOURS
    lengths = np.concatenate([distance(*pairs[part].T) for part in slices(len(pairs), size)])
    order = np.argsort(lengths, kind="stable")
    clusters = DisjointSet(range(pairs.max() + 1))
    heights: dict[int, float] = {}
    for (one, other), length in zip(pairs[order].tolist(), lengths[order].tolist(), strict=True):
        if length > tightness.isolation(tightness.longest_link):
            break
        if clusters.connected(one, other):
            continue
        for root in (clusters[one], clusters[other]):
            if root in heights and length >= tightness.isolation(heights.pop(root)):
                yield np.array(list(clusters.subset(root)))
        clusters.merge(one, other)
        if length <= tightness.longest_link:
            heights[clusters[one]] = length
    yield from (np.array(list(clusters.subset(root))) for root in heights)


def _merged(clusters: Sequence[Indices], cards: int) -> Indices:
    """[cards]: the first card that each is joined to through the clusters."""
    from scipy.cluster.hierarchy import DisjointSet

    joined, first = DisjointSet(range(cards)), np.arange(cards)
    for cluster in clusters:
        for card in cluster[1:].tolist():
            joined.merge(int(cluster[0]), card)
    for subset in joined.subsets():
        first[list(subset)] = min(subset)
    return first
