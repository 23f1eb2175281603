import os
import socket
import threading
import tty

import pytest
import serial
from serial import rfc2217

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
    game = str(hall.journal.last_game())
    assert draws == [(game, "1", "12"), (game, "2", "35"), (game, "3", "47"), (game, "4", "58")]
    assert "no server answers" in hall.events("link")[0]


def test_a_server_that_ignores_stages_and_claims_still_gets_its_draws_and_cannot_settle_a_claim(hall):
    class Older(Server):
        def send(self, number, message):
            if message != "ACK" or self.heard[-1][1] not in ("STAGE", "CLAIM"):
                super().send(number, message)

    server = Older()
    hall = hall(link=server.settings)
    hall.run_until(lambda: server.poll() or hall.numbers)
    assert (hall.ask("claim"), hall.ask("claim", numbers=[12, 90])) == ("ok", "ok")
    hall.run_until(lambda: server.send(1, "RESUME") or server.poll() or server.of_kind("NO"))
    assert hall.ask("resume") == "ok"
    hall.run_until(lambda: server.poll() or len(set(server.of_kind("DRAW"))) == 2)
    assert [message[3:] for message in dict.fromkeys(server.of_kind("STAGE", "CLAIM"))] == [
        ("1", "STARTED", "One line"),
        ("1", "1", "NO_WIN", "0", "12 90"),
        ("1", "1", "REFUSED", "0", "12 90"),
    ]


@pytest.mark.parametrize(("answer", "is_told"), [("ACK,UNDO", False), ("ACK", True), (None, True)])
def test_an_undo_jams_no_server_and_the_operator_is_told_unless_it_is_confirmed(hall, answer, is_told):
    class Receiver(Server):
        def send(self, number, message):
            if self.heard[-1][1] != "UNDO":
                super().send(number, message)
            elif answer:
                super().send(number, answer)

    server = Receiver()
    hall = hall(link=server.settings)
    hall.run_until(lambda: server.poll() or server.of_kind("DRAW"))
    assert hall.ask("undo", sequence=1, reason="no ball") == "ok"
    hall.run_until(lambda: server.poll() or len(set(server.of_kind("DRAW"))) == 3)
    assert server.of_kind("UNDO")[0][3:] == ("1", "12")
    assert [message[3:] for message in dict.fromkeys(server.of_kind("DRAW"))] == [("1", "12"), ("2", "35"), ("3", "47")]
    assert ["undo of 12" in notice.text for notice in hall.journal.notices.current()] == [True] * is_told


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
    later = [(3, "PAUSE"), (4, "END,7"), (5, "RESUME"), (6, f"END,{hall.journal.last_game()}")]
    command_and_run_until(later, lambda: len(set(server.of_kind("GAME"))) == 4)
    assert [message[3] for message in dict.fromkeys(server.of_kind("GAME"))] == [
        "STARTED",
        "PAUSED",
        "RESUMED",
        "ENDED",
    ]
    assert server.of_kind("CORRECT")[0][2:] == (str(hall.journal.last_game()), "1", "13", "12")
    assert (4, "NO", "there is no game 7") in server.heard
    assert "frozen" in server.of_kind("FAULT")[0][3]


def test_a_game_begun_without_a_link_reaches_the_server_under_a_number_of_its_own(hall):
    hall().run_to_draw(1)
    server = Server()
    hall = hall(link=server.settings)
    hall.journal.correct(hall.journal.draws()[0], 13, "operator")
    hall.run_until(lambda: server.poll() or server.of_kind("CORRECT"))
    known_as = server.of_kind("CORRECT")[0][2]
    assert int(known_as) > 10**8
    assert f"the server knows game 1 as {known_as}" in hall.events("link")


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("/nowhere/ttyUSB0", "No such file"),
        ("localhost:7750", "write socket://localhost:7750"),
        ("socket://127.0.0.1", "check link.url"),
        ("rfc2217://", "check link.url"),
        ("socket://127.0.0.1:{closed}", "refused"),
        ("rfc2217://127.0.0.1:{closed}", "refused"),
    ],
)
def test_a_link_that_cannot_open_is_reported_once_and_so_is_the_wait_for_start(hall, url, cause):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        settings = LinkSettings(url=url.format(closed=closed.getsockname()[1]), resend_s=0.01)
        hall = hall(link=settings, game=GameSettings(dwell_s=0))
        hall.run_until(lambda: hall.events("waiting"))
    (said,) = hall.events("link")
    assert said.startswith("down")
    assert cause in said
    assert "server's START" in hall.events("waiting")[0]


def test_draws_get_through_an_rfc2217_port_server(hall):
    heard = []

    class Wire:
        def __init__(self, connection):
            self.write = connection.sendall

    def serve(listener):
        with listener.accept()[0] as connection, connection.makefile("rb", 0) as stream:
            manager, line = rfc2217.PortManager(serial.serial_for_url("loop://"), Wire(connection)), b""
            while data := stream.read(1):
                line += b"".join(manager.filter(data))
                if line.endswith(b"\n"):
                    (number, fields), line = unframe(line), b""
                    heard.append(fields)
                    connection.sendall(frame(number, "ACK"))

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, args=(listener,), daemon=True).start()
        hall = hall(link=LinkSettings(url=f"rfc2217://127.0.0.1:{listener.getsockname()[1]}"))
        hall.run_to_draw(3)
    assert [fields[3] for fields in heard if fields[0] == "DRAW"][:2] == ["12", "35"]
