"""Say in plain words what the camera makes of a test ball."""

from dataclasses import dataclass

from numbra.ball.pipeline import is_ball
from numbra.device.hardware.camera_doctor import MIN_BALL_PX, is_symmetric
from numbra.device.hardware.checks import MIN_SHARPNESS, sharpness_of
from numbra.frontend.arrays import Picture
from numbra.reader import Reader
from numbra.results import Code
from numbra.tracking.detecting import least_radius

ADVICE = {
    Code.DARK_FRAME: "The picture is too dark. Put a light on the holder, or uncover the lens.",
    Code.NO_BALL: "No ball is seen. Put one in the holder. If it is there, it is too small or too blurred.",
    Code.SEVERAL_BALLS: "Several balls are in view. Drag a box round the holder.",
    Code.MIRRORED: "The picture is mirrored. Change “The camera mirrors its picture”.",
}


@dataclass(frozen=True)
class Trial:
    words: str
    is_good: bool = False


def try_ball(view: Picture, reader: Reader) -> Trial:
    trace = reader.trace_ball(view)
    reading, sharpness = trace.reading, sharpness_of(trace)
    if reading.code in ADVICE:
        return Trial(ADVICE[reading.code])
    if trace.view and not is_ball(trace.view.outline, reading):
        return Trial(ADVICE[Code.NO_BALL])
    across = 2 * (reading.radius or 0)
    if across < MIN_BALL_PX and reading.number is None:  # a speck, or a ball far behind the holder
        return Trial(ADVICE[Code.NO_BALL])
    if across < MIN_BALL_PX:
        return Trial(
            f"The ball is too small: it is {across:.0f} pixels across, and needs {MIN_BALL_PX}. Move the camera closer."
        )
    if across < 2 * least_radius(view.shape):
        return Trial("The ball is too small for so wide a view. Drag a box round the holder.")
    if sharpness is None:
        return Trial("No number shows. Turn it to the camera. If it faces the camera, it is blurred: change the focus.")
    if sharpness < MIN_SHARPNESS:
        return Trial("The ball is blurred. Change the camera's focus, or move it back a little.")
    if reading.number is None:
        return Trial(f"The ball does not read: {reading.reason}. Turn its number to the camera, away from glare.")
    if is_symmetric(reading.number):
        return Trial(f"It reads {reading.number}, but would look much the same in a mirror. Try another ball too.")
    return Trial(f"It reads {reading.number}, and is large, sharp and the right way round.", is_good=True)
