"""Balls as people photograph them: among others, on anything, under broad glare, in soft focus, through JPEG."""

import cmath
from dataclasses import replace

import cv2
import numpy as np

from numbra.datasets.ball.body import Ball
from numbra.datasets.ball.camera import random_pose
from numbra.datasets.ball.stage import Highlight, Lighting, Placed, Scene, Stage
from numbra.datasets.crops import pick
from numbra.datasets.fonts.catalogue import BUILT_IN
from numbra.datasets.wear import blur, clouds, compress, expose, resolve, shake, sharpen
from numbra.frontend.arrays import Array, Picture

SIDE_PX = 192
SKIN = np.array([0.48, 0.6, 0.84], np.float32)
ROOM_PX = 48
SHOWN_DEG = 62  # the most by which the first print of a ball with few is turned from the camera


def field_scene(ball: Ball | None, neighbours: list[Ball], rng: np.random.Generator) -> Scene:
    """Return one exposure of a ball that stands out, with its neighbours touching it, behind it or in front."""
    stage, lighting = Stage(_backdrop(rng)), _lighting(rng)
    if len(neighbours) > 1 and rng.random() < 0.5:  # the depths of a heap
        stage.light *= np.float32(0.3 * rng.random())
    radius = SIDE_PX * (rng.uniform(0.33, 0.53) if rng.random() < 0.7 else rng.uniform(0.2, 0.36))
    slack = max(0.5 * SIDE_PX - radius, 0) * (0.5 if neighbours else 1) + 0.03 * SIDE_PX
    centre, distance = complex(*(SIDE_PX / 2 + rng.uniform(-slack, slack, 2))), rng.uniform(4, 20)
    heading, layers = rng.uniform(0, 2 * np.pi), []
    for neighbour in neighbours:
        heading += rng.uniform(1, 1.25) if rng.random() < 0.7 else rng.uniform(1.2, 2.5)
        size = radius * (rng.uniform(0.85, 1.15) if rng.random() < 0.85 else rng.uniform(0.3, 0.8))
        apart = (radius + size) * (rng.uniform(0.98, 1.08) if rng.random() < 0.4 else rng.uniform(0.62, 1))
        layers.append(
            (rng.uniform(-1, 0.5) - (size < 0.85 * radius), neighbour, centre + cmath.rect(apart, heading), size)
        )
    layers += [(0, ball, centre, radius)] if ball else []
    layers.sort(key=lambda layer: layer[0])
    shadow = rng.uniform(0.2, 0.85) * (rng.random() < 0.6)
    for depth, shown, place, size in layers:
        if shadow:
            _cast_shadow(stage.light, place - 0.45 * size * lighting.lamp, size, shadow)
        tilt = None if shown.make.prints > 4 and rng.random() < 0.6 else SHOWN_DEG * rng.random() ** 0.75
        dimmed = replace(lighting, gain=lighting.gain * (1 + 0.5 * max(min(depth, 0), -1) * rng.random()))
        stage.add(Placed(shown, random_pose(shown, rng, tilt), place, size, distance), dimmed)
    if rng.random() < 0.08:  # a finger, or a wire of the cage
        ends = (SIDE_PX * rng.uniform(-0.2, 1.2, (2, 2))).astype(np.int32)
        stripe = cv2.polylines(
            np.zeros((SIDE_PX, SIDE_PX), np.uint8), [ends], False, 1, int(2 + 40 * rng.random() ** 2)
        )
        stage.cover(stripe > 0, _any_colour(rng))
    if rng.random() < (0.05 if ball else 0.4):  # a hand, or something else that is round and flat
        axes = (radius * rng.uniform(0.5, 1.5) * rng.uniform(0.8, 1.2, 2)).astype(int).tolist()
        middle = centre + cmath.rect(rng.uniform(0.8, 1.5) * max(axes) * bool(ball), rng.uniform(0, 2 * np.pi))
        patch = np.zeros((SIDE_PX, SIDE_PX), np.uint8)
        cv2.ellipse(patch, (round(middle.real), round(middle.imag)), axes, rng.uniform(0, 180), 0, 360, 1, -1)
        stage.cover(patch > 0, SKIN * np.float32(rng.uniform(0.3, 1.1)) if rng.random() < 0.6 else _any_colour(rng))
    main = next((index for index, layer in enumerate(layers) if layer[1] is ball), -1)
    return stage.scene([_develop(stage.light, rng)], main)


def crowd_scene(balls: list[Ball], rng: np.random.Generator) -> Scene:
    """Return many balls, each one of these in a pose of its own: in rows as on a tray, or in a heap."""
    stage, lighting = Stage(_backdrop(rng) * np.float32(pick((1, 1, 0.15), rng))), _lighting(rng)
    close = rng.random() < 0.6
    radius, heap = (
        SIDE_PX * (rng.uniform(0.2, 0.42) if close else rng.uniform(0.065, 0.2)),
        rng.random() < 0.5 + 0.4 * close,
    )
    filled, lighting = rng.uniform(0.35, 1.1) + 0.5 * close, replace(lighting, ambient=lighting.ambient * rng.random())
    pitch, stagger = 2 * radius * (rng.uniform(0.65, 1) if heap else rng.uniform(1, 1.15)), pick((0, 0.5, 0.5), rng)
    lines, turn = np.arange(-8, 9), cmath.rect(pitch, rng.uniform(0, 2 * np.pi) * (rng.random() < 0.5))
    places = (
        (lines + lines[:, None] * complex(stagger, 0.87 if stagger else 1)).ravel() + complex(*rng.random(2))
    ) * turn
    places = places + radius * (0.25 if heap else 0.02) * rng.standard_normal((len(places), 2)).view(complex).ravel()
    inside = np.maximum(np.abs(places.real), np.abs(places.imag)) < SIDE_PX * rng.uniform(0.3, 0.6) + radius * close
    shadow = rng.uniform(0.2, 0.95) * (rng.random() < 0.6)
    for place in rng.permutation(places[inside & (rng.random(len(places)) < filled)] + SIDE_PX * (0.5 + 0.5j))[:40]:
        ball = pick(tuple(balls), rng)
        if shadow:
            _cast_shadow(stage.light, place - 0.45 * radius * lighting.lamp, radius, shadow)
        stage.add(
            Placed(ball, random_pose(ball, rng, 90 * rng.random()), place, radius * rng.uniform(0.95, 1.05)), lighting
        )
    return stage.scene([_develop(stage.light, rng)])


def _any_colour(rng: np.random.Generator) -> Array:
    grey = pick((rng.random(), rng.random(), 1, 0.04), rng)
    return np.asarray(grey + (rng.random(3) - grey) * pick((0, 0.2, 1), rng), np.float32)


def _anywhere(rng: np.random.Generator) -> tuple[int, int]:
    return int(rng.integers(SIDE_PX)), int(rng.integers(SIDE_PX))


def _backdrop(rng: np.random.Generator) -> Array:
    shape, kind = (SIDE_PX, SIDE_PX), rng.random()
    light: Array = cv2.merge([np.full(shape, level, np.float32) for level in _any_colour(rng)])
    if kind > 0.3:
        size, hues = rng.uniform(12, 120), rng.random()
        grey = clouds(shape, size, rng)
        light += cv2.merge([grey + hues * clouds(shape, size, rng) for _ in range(3)]) * np.float32(
            rng.uniform(0.02, 0.25)
        )
    for _ in range(rng.integers(3, 16) if kind > 0.65 else 0):
        colour, thing = _any_colour(rng).tolist(), rng.random()
        if thing < 0.4:
            corners = np.array(_anywhere(rng)) + rng.normal(0, SIDE_PX / 4, (3, 2))
            cv2.fillConvexPoly(light, corners.astype(np.int32), colour)
        elif thing < 0.6:
            cv2.line(light, _anywhere(rng), _anywhere(rng), colour, int(rng.integers(1, 9)))
        elif thing < 0.8:
            cv2.circle(light, _anywhere(rng), int(rng.integers(3, 25)), colour, pick((-1, -1, 2), rng))
        else:
            _write(light, str(rng.integers(100)), _anywhere(rng), int(rng.integers(8, 40)), colour)
    if kind > 0.96:  # a table of figures, such as a bingo card or a Sudoku
        pitch, ink = int(rng.integers(16, 70)), _any_colour(rng).tolist()
        for at in range(int(rng.integers(pitch)) - pitch, SIDE_PX, pitch):
            light[max(at, 0) : max(at + 2, 0)] = light[:, max(at, 0) : max(at + 2, 0)] = ink
            for left in range(at % pitch, SIDE_PX, pitch * pick((1, 2), rng)):
                _write(light, str(rng.integers(1, 10)), (left + pitch // 4, max(at + pitch // 4, 0)), pitch // 2, ink)
    return np.asarray(np.clip(blur(light, 0.3 + 3 * rng.random() ** 2) if kind > 0.65 else light, 0, 1.1))


def _write(light: Array, text: str, corner: tuple[int, int], height: int, colour: list[float]) -> None:
    glyph = BUILT_IN.glyph(text)
    cover = cv2.resize(glyph, (max(glyph.shape[1] * height // len(glyph), 1), height), interpolation=cv2.INTER_AREA)
    window = light[corner[1] :, corner[0] :][:height, : cover.shape[1]]
    window += cover[: window.shape[0], : window.shape[1], None] / 255 * (colour - window)


def _lighting(rng: np.random.Generator) -> Lighting:
    lamp = cmath.rect(0.85 * rng.random(), rng.uniform(0, 2 * np.pi))
    highlights: list[Highlight] = []
    for _ in range(pick((0, 1, 1, 2, 2, 3, 6), rng)):
        centre = 0.55 * lamp + complex(*rng.normal(0, 0.25, 2))
        if rng.random() < 0.3 and len(highlights) < 2:
            size = complex(*rng.uniform(0.2, 0.8, 2))
            highlights.append(Highlight(centre, size, rng.uniform(0.08, 0.45), rng.uniform(0.1, 1), rng.random() < 0.2))
        else:
            size = rng.uniform(0.03, 0.15) * complex(*np.exp(rng.normal(0, 0.3, 2)))
            highlights.append(Highlight(centre, size, rng.uniform(0.4, 1.2), rng.uniform(0.2, 1), rng.random() < 0.3))
    gain = rng.uniform(0.75, 1.2) if rng.random() < 0.7 else rng.uniform(0.35, 1.6)
    sheen, room = rng.uniform(0, 0.4) * (rng.random() < 0.4), _room(rng) if rng.random() < 0.3 else None
    return Lighting(gain, rng.uniform(0.03, 0.9), lamp, tuple(highlights), sheen, room)


def _room(rng: np.random.Generator) -> Array:
    """Return what a polished ball mirrors: the dim shapes of a room, and rows of ceiling lamps."""
    shapes = np.clip((clouds((ROOM_PX, ROOM_PX), rng.uniform(5, 16), rng) - rng.uniform(0, 1.2)) * 4, 0, 1)
    room = shapes * np.float32(rng.uniform(0.03, 0.25))
    for _ in range(rng.integers(0, 5)):
        start, step, length = rng.uniform(4, ROOM_PX - 4, 2), rng.normal(0, 3, 2), rng.normal(0, 1.2, 2)
        for at in range(rng.integers(1, 5)):
            ends = np.rint([start + at * step, start + at * step + length]).astype(np.int32)
            cv2.polylines(room, [ends], False, rng.uniform(0.25, 0.8))
    return np.asarray(room)


def _cast_shadow(light: Array, centre: complex, radius: float, depth: float) -> None:
    rows, columns = np.ogrid[:24, :24]
    apart = np.abs((columns + 0.5 + 1j * (rows + 0.5)) * (SIDE_PX / 24) - centre) / radius
    through = cv2.resize((1 - depth * np.clip((1.25 - apart) * 2.5, 0, 1)).astype(np.float32), (SIDE_PX, SIDE_PX))
    light *= cv2.merge([through] * 3)


def _develop(light: Array, rng: np.random.Generator) -> Picture:
    if rng.random() < 0.3:  # the soft shadows of things outside the picture
        shade = np.clip(1 + rng.uniform(0.1, 0.35) * clouds(light.shape, rng.uniform(40, 120), rng), 0.15, 1.3)
        light = light * shade[..., None]
    light = blur(light, 0.3 + (3 if rng.random() < 0.15 else 1) * rng.random() ** 1.5)
    if rng.random() < 0.08:
        light = shake(light, rng.uniform(-5, 5, 2))
    if rng.random() < 0.2:  # colour and contrast turned up, until they clip
        grey = cv2.cvtColor(cv2.cvtColor(light, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
        contrast, colour = rng.uniform(1, 1.8, 2).tolist()
        light = cv2.addWeighted(light, contrast * colour, grey, contrast * (1 - colour), 0.4 * (1 - contrast))
    if rng.random() < 0.4:
        light = resolve(light, int(rng.integers(76, SIDE_PX)))
    if rng.random() < 0.15:
        light = sharpen(light, rng.uniform(0.3, 1.2))
    if rng.random() < 0.15:
        light = cv2.cvtColor(light, cv2.COLOR_BGR2GRAY)
    haze, gamma = rng.uniform(0, 0.3) * (rng.random() < 0.25), np.exp(rng.normal(0, 0.25))
    curve = 255 * (haze + (1 - haze) * np.linspace(0, 1, 256) ** gamma)
    pixels = cv2.LUT(expose(light, 0.03 * rng.random() ** 3, rng), curve.astype(np.uint8))
    return compress(pixels, int(rng.integers(35, 95))) if rng.random() < 0.6 else pixels
