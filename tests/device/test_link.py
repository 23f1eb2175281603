import os
import tty

from numbra.device.config import GameSettings, LinkSettings
from numbra.device.link.protocol import frame, join_fields, unframe


class Server:
    """The far end of a pty. It acknowledges while `listening`."""

    def __init__(self):
        self.master, self.slave = os.openpty()
        tty.setraw(self.slave)
        os.set_blocking(self.master, False)
        self.heard, self.listening = [], True
        self.settings = LinkSettings(url=os.ttyname(self.slave), resend_s=0.1)

    def poll(self):
        try:
            lines = os.read(self.master, 65536).splitlines()
        except BlockingIOError:
            return
        for number, fields in map(unframe, lines):
            self.heard.append((number, *fields))
            if self.listening and fields[0] not in ("OK", "NO"):
                self.send(number, "ACK")

    def send(self, number, message):
        os.write(self.master, frame(number, message))

    def of_kind(self, *kinds):
        return [message for message in self.heard if message[1] in kinds]


def test_line_has_the_documented_checksum_and_any_damage_is_caught():
    line = frame(7, join_fields("DRAW", 1, 2, 47))
    assert line == b"$7,DRAW,1,2,47*5CFB\r\n"
    assert unframe(b"\xff noise" + line) == (7, ["DRAW", "1", "2", "47"])
    for at in range(len(line) - 6):
        assert unframe(line[:at] + bytes([line[at] ^ 1]) + line[at + 1 :]) is None
    assert unframe(frame(1, join_fields("HOLD", "a, b*$\r\n×")))[1] == ["HOLD", "a; b?????"]


def test_drawing_pauses_while_the_link_is_down_and_the_draw_is_sent_again(hall):
    server = Server()
    hall = hall(link=server.settings)

    def lose_the_link_at_the_second_draw():
        server.listening = len(hall.numbers) < 2
        server.poll()
        return len(server.of_kind("DRAW")) > 5 and "link is down" in hall.station.state

    hall.run_until(lose_the_link_at_the_second_draw)
    assert hall.numbers == hall.rig.shown() == [12, 35]
    server.listening = True
    hall.run_until(lambda: server.poll() or len(set(server.of_kind("DRAW"))) == 4)
    draws = [message[2:] for message in dict.fromkeys(server.of_kind("DRAW"))]
    assert draws == [("1", "1", "12"), ("1", "2", "35"), ("1", "3", "47"), ("1", "4", "58")]


def test_server_steers_the_game_and_hears_of_holds_faults_and_corrections(hall):
    server = Server()
    hall = hall([12, -35], link=server.settings, game=GameSettings(dwell_s=0))
    hall.rig.inject("freeze")

    def command_and_run_until(commands, done):
        def step():
            server.poll()
            while commands and hall.station.state != "starting":  # the port drops what came before it opened
                server.send(*commands.pop(0))
            return done()

        hall.run_until(step)

    command_and_run_until([(1, "PAUSE"), (2, "START"), (2, "START")], lambda: server.of_kind("HOLD"))
    assert server.of_kind("OK", "NO") == [(1, "NO", "no game is in progress"), (2, "OK"), (2, "OK")]
    hall.ask("correct", sequence=1, number=13)
    command_and_run_until([(3, "PAUSE"), (4, "RESUME"), (5, "END")], lambda: len(set(server.of_kind("GAME"))) == 4)
    assert [message[3] for message in dict.fromkeys(server.of_kind("GAME"))] == [
        "STARTED",
        "PAUSED",
        "RESUMED",
        "ENDED",
    ]
    assert server.of_kind("CORRECT")[0][2:] == ("1", "1", "13", "12")
    assert "frozen" in server.of_kind("FAULT")[0][3]
