import json

import cv2
import numpy as np
import pytest

from numbra import Code, ImageError, Progress, Reader, UsageError
from numbra.ball.pipeline import UNREAD


def told(readings):
    return [reading.number or ("unread" if reading.code in UNREAD else reading.code) for reading in readings]


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ((1.0, 47, 1.5, "take", 0.3, 23, 1.0), [47, 23]),
        ((47, 1.0, 23, 1.0, 72, 1.0), [47, 23, 72]),  # each pushes the last one out
        ((47, 1.0, "hand", 1.0, "cover", 1.0), [47]),
        ((47, 1.0, "turn", 1.0, "away", 1.0, "turn", 1.0), [47]),
        ((-47, 1.0, "hand", 1.0, "turn", 1.0), [47]),
        ((-47, 1.0, 23, 1.0), ["unread", 23]),
        ((47, 1.0, -23, 1.0, "take", 1.0), [47, "unread"]),
        ((1.0, 47, 1.0, "take", 1.5, 47, 1.0), [47, 47]),  # the holder was seen empty between them
        ((47, 23, 1.0), [23]),  # the first only rolled through
        ((1.0, "hand", "cover", 1.0), []),
    ],
)
def test_each_ball_that_comes_to_rest_gives_one_reading(reader, film, script, expected):
    assert told(reader.watch_balls(film(*script))) == expected


@pytest.mark.parametrize(
    ("room", "script", "expected"),
    [
        ("spare", (1.0, 47, 1.0, "take", 0.5, 23, 1.0), [58, 47, 23]),  # what lies there at first is read once
        ("clutter", (1.0, 47, 1.0, "bump", 1.0, "take", 0.5, -23, 1.0, 72, 1.0), [47, "unread", 72]),
        ("rack", (47, 1.0, "rack", 0.5, 23, 1.0, "pocket", 1.0, 72, 1.0, "pocket", 1.0), [47, 23, 72]),
        ("screen", (47, 1.0, "screen", 1.0, "take", 23, 1.0, "screen", 1.0, "take", 1.0), [47, 23]),
        ("queue", (47, 1.0, ("queue", 23), 1.0, "take", "move up", 1.0), [47, 23]),
        ("queue", (47, 1.0, ("queue", -72), 1.0, "take", "move up", 1.0), [47, "unread"]),
        ("fingers", (0.5, ("fingers", 47), 1.5, "take", ("fingers", -23), 1.5, "take", 2.0), [47, "unread"]),
        ("swap", (-47, 1.0, ("swap", -23), 1.0, ("swap", 7), 1.0, ("swap", 72), 1.0), ["unread", "unread", 7, 72]),
        ("dark", (47, 1.0, "dark", 1.0, -23, 1.0, "dark", "turn", 1.0), [47, 23]),
    ],
)
def test_no_ball_is_lost_or_doubled_in_an_ordinary_room(reader, film, room, script, expected):
    assert told(reader.watch_balls(film(*script, room=room))) == expected


def test_a_ball_that_fills_the_view_from_the_start_is_read_though_the_frame_cuts_its_rim(reader, shoot):
    picture = shoot(47)[0][28:-28, 28:-28]
    assert told(reader.watch_balls([picture] * 15)) == [47]


def test_two_frames_a_second_are_enough(reader, film):
    frames = film(0.5, 47, 2.0, "take", 1.0, -23, 2.0, 72, 2.0)[::5]
    assert told(reader.watch_balls(frames)) == [47, "unread", 72]


def test_a_ball_that_is_turned_reads_where_one_pose_is_not_enough(reader, film):
    frames = film(47, 1.0, "turn", 1.0, "turn", 1.0)
    best = max(reader.read_ball(frame).confidence for _, frame in frames[4:])
    assert told(Reader(threshold=(1 + best) / 2).watch_balls(frames)) == [47]


def test_a_ball_is_called_within_a_second_of_showing_a_print(reader, film):
    hidden = film(-47, 2.0)
    (ball,) = reader.watch_balls(film(-47, 2.0, "turn", 2.0))
    assert 0 < ball.time_s - hidden[-1][0] < 1


def test_frames_of_a_still_ball_do_not_add_up_to_a_call(reader, film):
    frames = film(47, 6.0)
    best = max(reader.read_ball(frame).confidence for _, frame in frames[5::4])
    assert told(Reader(threshold=(1 + best) / 2).watch_balls(frames)) == ["unread"]


def test_a_cut_from_one_ball_to_another_gives_both(reader, film):
    frames = [frame for number in (47, 23) for _, frame in film(number, 1.5)[4:]]
    assert told(reader.watch_balls(frames)) == [47, 23]


def test_balls_that_are_placed_the_same_way_up_under_a_hand_are_told_apart(reader, film):
    numbers = (23, 72, 68, 36, 39)  # with one seed, all lie alike
    frames = [frame for number in numbers for _, frame in film(("there", number), "hand", 1.5, "hand")[4:-3]]
    assert [ball.guess for ball in reader.watch_balls(frames)] == list(numbers)


def test_a_push_that_is_over_in_a_blur_gives_both(reader, film):
    first, second = ([frame for _, frame in film(number, 1.5)[-15:]] for number in (47, 23))
    blur = cv2.blur(first[-1], (201, 1))
    assert told(reader.watch_balls([*first, blur, blur, blur, *second])) == [47, 23]


def test_a_ball_that_lies_in_the_background_is_not_read_when_the_holder_empties(reader, film):
    beside = film(72, 0.1)[-1][1][50:190, 90:230]
    frames = [
        (time_s, np.hstack([frame, np.pad(beside[::4, ::4].repeat(3, 0).repeat(3, 1), ((135, 0), (0, 0), (0, 0)))]))
        for time_s, frame in film(47, 1.0, "take", 3.0, 23, 1.0)[4:]
    ]
    assert told(reader.watch_balls(frames)) == [47, 23]


def test_a_mirrored_camera_is_named_and_can_be_undone(reader, film):
    frames = [(time_s, frame[:, ::-1]) for time_s, frame in film(47, 1.0, 88, 1.0)]
    readings = list(reader.watch_balls(frames))
    assert told(readings) == [Code.MIRRORED] * 2
    assert "--mirror" in readings[0].reason
    assert told(reader.watch_balls(frames, mirror=True)) == [47, 88]


def test_a_region_narrows_the_view_and_places_stay_those_of_the_whole_frame(reader, film):
    frames = [(t, np.hstack([one, other])) for (t, one), (_, other) in zip(film(47, 1.0), film(23, 1.0), strict=True)]
    (ball,) = reader.watch_balls(frames, region=(320, 0, 320, 240))
    assert (ball.number, ball.centre) == (23, pytest.approx((480, 120), abs=4))
    with pytest.raises(UsageError, match="within the 640×240 frame"):
        list(reader.watch_balls(frames, region=(400, 0, 320, 240)))


def test_the_command_reads_a_file_and_names_what_is_wrong_with_one(command, film, write_video, tmp_path):
    video = write_video(tmp_path / "100% balls.avi", film(47, 1.0, -23, 1.0, "take", 4.0))
    done = command("watch", video, "--json")
    assert (done.returncode, [json.loads(line)["number"] for line in done.stdout.splitlines()]) == (1, [47, None])
    video.write_bytes(video.read_bytes()[: video.stat().st_size // 4])
    (tmp_path / "notes.mp4").write_text("not a video")
    causes = {video: "cut short", tmp_path / "notes.mp4": "not a video", tmp_path / "none.mp4": "no such video"}
    for source, cause in (causes | {"ftp://user:s3cret@127.0.0.1/": "must start with rtsp://"}).items():
        done = command("watch", source)
        assert (done.returncode, cause in done.stderr, "s3cret" in done.stderr) == (2, True, False)


def test_a_live_stream_is_followed_through_a_break(reader, film, stream):
    first, second = (film(number, 0.1)[-1][1] for number in (47, 23))
    notes = []

    class Listening(Progress):
        def note(self, message):
            notes.append(message)
            stream.frame = second

    stream.frame = first
    readings = reader.watch_balls(stream.url, progress=Listening())
    assert next(readings).number == 47
    stream.frame = None
    assert next(readings).number == 23
    readings.close()
    assert "is back" in notes[-1]
    assert "s3cret" not in str(notes)


def test_a_wrong_password_is_an_error_that_does_not_show_it(reader, stream, capfd):
    with pytest.raises(ImageError, match="does not open") as failure:
        next(reader.watch_balls(stream.url.replace("hall:", "guest:")))
    assert "s3cret" not in str(failure.value) + str(capfd.readouterr())
