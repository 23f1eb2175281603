"""Cards as a PDF: one strip of tickets, or four square cards, to a page. Sizes are in millimetres."""

import io
from collections.abc import Sequence
from dataclasses import dataclass

from reportlab.lib.pagesizes import A4
from reportlab.lib.units import mm
from reportlab.pdfgen.canvas import Canvas

from numbra.device.hall.cards import STRIP, Card
from numbra.numbers import BINGO

PAGE_WIDTH, TOP = 210, 279  # of A4; the cards are short enough for US Letter too
FONT = "Helvetica-Bold"
DIGIT_HEIGHT = 0.72  # of the font's size
SHADE = 0.9  # of a blank cell; 1 is white
LABEL_SIZE = 4.2


@dataclass(frozen=True)
class Layout:
    """`heading` stands over the columns, and `step` is from one card's corner to the next, across and down."""

    across: int
    down: int
    cell: tuple[float, float]
    step: tuple[float, float]
    heading: str = ""


LAYOUTS = {75: Layout(2, 2, (17.5, 18), (97, 134), BINGO), 90: Layout(1, STRIP, (18, 11.6), (0, 44))}


def cards_as_pdf(cards: Sequence[Card]) -> bytes:
    """Return cards of one kind, ready to print.

    Example:
        >>> Path("cards.pdf").write_bytes(cards_as_pdf(deal_cards(90, 60)))
    """
    layout, file = LAYOUTS[cards[0].balls], io.BytesIO()
    canvas = Canvas(file, A4, invariant=True)
    canvas.setTitle(f"Bingo cards {cards[0].number} to {cards[-1].number}")
    width = layout.cell[0] * len(cards[0].rows[0])
    margin = (PAGE_WIDTH - width - layout.step[0] * (layout.across - 1)) / 2
    on_a_page = layout.across * layout.down
    for first in range(0, len(cards), on_a_page):
        canvas.scale(mm, mm)
        canvas.setLineWidth(0.3)
        for place, card in enumerate(cards[first : first + on_a_page]):
            row, column = divmod(place, layout.across)
            _draw(canvas, card, layout, margin + column * layout.step[0], TOP - row * layout.step[1])
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def _draw(canvas: Canvas, card: Card, layout: Layout, left: float, top: float) -> None:
    width, height = layout.cell
    blank = "FREE" if layout.heading else ""
    rows: list[Sequence[str]] = [layout.heading] if layout.heading else []
    rows += [[str(number or blank) for number in row] for row in card.rows]
    for down, row in enumerate(rows, 1):
        for across, text in enumerate(row):
            x, y = left + across * width, top - down * height
            canvas.setFillGray(SHADE)
            canvas.rect(x, y, width, height, fill=not text.isdecimal())
            size = height * (0.28 if text == blank else 0.62)
            canvas.setFillGray(0)
            canvas.setFont(FONT, size)
            canvas.drawCentredString(x + width / 2, y + (height - DIGIT_HEIGHT * size) / 2, text)
    canvas.setFont(FONT, LABEL_SIZE)
    canvas.drawString(left, top - len(rows) * height - LABEL_SIZE, f"Card {card.number}")
