"""What use does to print, and what a camera does to a picture."""

import cv2
import numpy as np

from numbra.frontend.arrays import Array, Picture


def clouds(shape: tuple[int, ...], size_px: float, rng: np.random.Generator) -> Array:
    """Return smooth noise of about unit spread, whose features are about `size_px` across."""
    coarse = rng.standard_normal((int(shape[0] / size_px) + 2, int(shape[1] / size_px) + 2), np.float32)
    return cv2.resize(coarse, (shape[1], shape[0]), interpolation=cv2.INTER_CUBIC)


def wear_ink(cover: Array, digit_px: float, wear: float, rng: np.random.Generator) -> Array:
    """Return ink coverage (0 to 1) after scratching, chipping and fading; `wear` runs from 0 to 1."""
    kept = np.full(cover.shape, 255, np.uint8)
    for _ in range(rng.poisson(wear * cover.size / digit_px**2 * 0.9)):
        middle, reach = rng.random(2) * cover.shape[::-1], rng.normal(0, 0.7 * digit_px, 2)
        width = max(1, round(digit_px * rng.uniform(0.015, 0.07)))
        ends = np.array([middle - reach, middle + reach], np.int32)
        cv2.polylines(kept, [ends], False, int(rng.integers(0, 90)), width, cv2.LINE_AA)
    chips = np.clip((2.8 - 1.7 * wear * rng.random() - clouds(cover.shape, digit_px / 10, rng)) * 2, 0, 1)
    fading = 1 - 0.45 * wear * np.clip(0.4 + 0.4 * clouds(cover.shape, digit_px / 1.5, rng), 0, 1)
    worn: Array = cover * (kept * np.float32(1 / 255)) * chips * fading
    return worn


def dirt(shape: tuple[int, ...], digit_px: float, wear: float, rng: np.random.Generator) -> Array:
    """Return the share of light that smudges and specks let through."""
    smudges = np.clip(clouds(shape, digit_px / 3.5, rng) - 2.1 + 0.9 * wear, 0, 1) * rng.uniform(0.2, 0.65)
    specks = np.clip(clouds(shape, digit_px / 14, rng) - 3.2 + 0.7 * wear, 0, 0.7)
    through: Array = (1 - smudges) * (1 - specks)
    return through


def specks(shape: tuple[int, ...], places: Array, digit_px: float, rng: np.random.Generator) -> Array:
    """Return the share of light that a ragged speck at each of `places` (x + iy) lets through."""
    rows, columns = np.indices(shape, np.float32)
    through, ragged = np.ones(shape, np.float32), 1 + 0.25 * clouds(shape, digit_px / 10, rng)
    for place in places.tolist():
        reach = np.hypot(columns - place.real, rows - place.imag) * ragged / (digit_px * rng.uniform(0.04, 0.16))
        through *= 1 - rng.uniform(0.3, 0.7) * np.clip((1 - reach) * rng.uniform(1.2, 3), 0, 1)
    return through


def blur(light: Array, spread_px: float) -> Array:
    return cv2.GaussianBlur(light, (0, 0), spread_px)


def shake(light: Array, reach: Array) -> Array:
    """Return a picture taken in motion, by up to five pixels each way in x and y."""
    streak = np.zeros((11, 11), np.float32)
    cv2.polylines(streak, [np.rint([5 - reach, 5 + reach]).astype(np.int32)], False, 1.0)
    return cv2.filter2D(light, -1, streak / streak.sum())


def resolve(light: Array, side_px: int) -> Array:
    """Return a square picture as a sensor of fewer pixels has it."""
    return cv2.resize(light, (side_px, side_px), interpolation=cv2.INTER_AREA)


def sharpen(light: Array, amount: float) -> Array:
    """Return a picture with the halos that a phone gives it."""
    return np.asarray(light + np.float32(amount) * (light - blur(light, 1.5)))


def expose(light: Array, noise: float, rng: np.random.Generator) -> Picture:
    """Return light (1 is white) as eight-bit pixels, with sensor noise of the given spread."""
    noisy = light + np.float32(noise) * rng.standard_normal(light.shape, np.float32)
    pixels: Picture = np.clip(noisy * 255, 0, 255).astype(np.uint8)
    return pixels


def compress(picture: Picture, quality: int) -> Picture:
    """Return the picture after a round trip through JPEG."""
    encoded = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
    return np.asarray(cv2.imdecode(encoded, cv2.IMREAD_UNCHANGED))
