"""Draws what `tmux capture-pane -e` printed as a picture of a terminal window."""

import functools
import sys
from dataclasses import dataclass, replace
from pathlib import Path

import regex
from fontTools.ttLib import TTFont
from PIL import Image, ImageChops, ImageDraw, ImageFont
from wcwidth import wcswidth

FONTS = Path(sys.prefix) / "fonts"
REGULAR = ["SourceCodePro-Medium.ttf", "DejaVuSansMono.ttf", "DejaVuSans.ttf"]
BOLD = ["SourceCodePro-Bold.ttf", "DejaVuSansMono-Bold.ttf", "DejaVuSans.ttf"]
OVERSAMPLE = 4


@dataclass(frozen=True)
class Scheme:
    """The colours that belong to the terminal and not to the program."""

    paper: str
    ink: str
    bar: str
    edge: str


DARK = Scheme("#14161c", "#dde1e8", "#22252e", "#3a3f4b")
LIGHT = Scheme("#ffffff", "#1f2328", "#eceef1", "#c9ced6")
NAMED = "000000 cd3131 0dbc79 c9a227 2472c8 bc3fbc 11a8cd e5e5e5 666666 f14c4c 23d18b f5f543 3b8eea d670d6 29b8db ffffff".split()


@dataclass(frozen=True)
class Pen:
    ink: str | None = None
    paper: str | None = None
    bold: bool = False
    underline: bool = False
    reverse: bool = False


SWITCHES = {1: {"bold": True}, 22: {"bold": False}, 4: {"underline": True}, 24: {"underline": False},
            7: {"reverse": True}, 27: {"reverse": False}, 39: {"ink": None}, 49: {"paper": None}}


def colour(n):
    """One of xterm's 256."""
    if n < 16:
        return "#" + NAMED[n]
    if n >= 232:
        return "#" + f"{8 + 10 * (n - 232):02x}" * 3
    return "#" + "".join(f"{(0, 95, 135, 175, 215, 255)[(n - 16) // step % 6]:02x}" for step in (36, 6, 1))


def restyle(pen, parameters):
    codes = (int(p or 0) for p in parameters.split(";"))
    for code in codes:
        part = "ink" if code // 10 in (3, 9) else "paper"
        if code == 0:
            pen = Pen()
        elif code in SWITCHES:
            pen = replace(pen, **SWITCHES[code])
        elif code in (38, 48):
            value = colour(next(codes)) if next(codes) == 5 else "#" + "".join(f"{next(codes):02x}" for _ in range(3))
            pen = replace(pen, **{part: value})
        elif code >= 30:
            pen = replace(pen, **{part: colour(code % 10 + 8 * (code >= 90))})
    return pen


def cells(capture):
    """Yields the column, row, text, width and pen of each character."""
    pen = Pen()
    for y, line in enumerate(capture.split("\n")):
        x = 0
        for match in regex.finditer(r"\x1b\[([0-9;]*)m|\X", line):
            if match[1] is not None:
                pen = restyle(pen, match[1])
            elif (width := min(wcswidth(match[0]), 2)) > 0:
                yield x, y, match[0], width, pen
                x += width


@functools.cache
def font(name, size):
    return ImageFont.truetype(FONTS / name, size)


@functools.cache
def coverage(name):
    return TTFont(FONTS / name, lazy=True).getBestCmap()


# The sides of its cell that each line reaches.
LINES = {"─": "lr", "│": "ud", "━": "lr", "┃": "ud", "├": "udr", "┤": "udl", "┬": "lrd", "┴": "lru", "┼": "lrud"}
CORNERS = {"╭": (1, 1), "╮": (-1, 1), "╰": (1, -1), "╯": (-1, -1)}


def geometric(char, w, h):
    """The mask of a line, a block or a Braille sign, or None. A font's own would not meet their neighbours."""
    mask = Image.new("L", (w * OVERSAMPLE, h * OVERSAMPLE))
    draw = ImageDraw.Draw(mask)
    thick = max(round(w / 9), 1) * (3 if char in ("━", "┃") else 1)
    x, y = (w - thick) // 2, (h - thick) // 2

    def box(x0, y0, x1, y1):
        return [round(x0 * OVERSAMPLE), round(y0 * OVERSAMPLE), round(x1 * OVERSAMPLE) - 1, round(y1 * OVERSAMPLE) - 1]

    if sides := LINES.get(char):
        draw.rectangle(box(0 if "l" in sides else x, y, w if "r" in sides else x + thick, y + thick), 255)
        draw.rectangle(box(x, 0 if "u" in sides else y, x + thick, h if "d" in sides else y + thick), 255)
    elif char in CORNERS:
        (x0, x1), (y0, y1) = ((at, at + 4 * h) if way > 0 else (at + thick - 4 * h, at + thick) for at, way in zip((x, y), CORNERS[char]))
        draw.rounded_rectangle(box(x0, y0, x1, y1), w * OVERSAMPLE // 2, outline=255, width=thick * OVERSAMPLE)
    elif "▁" <= char <= "█":
        draw.rectangle(box(0, h - h * (ord(char) - 0x2580) / 8, w, h), 255)
    elif "▉" <= char <= "▏":
        draw.rectangle(box(0, 0, w * (0x2590 - ord(char)) / 8, h), 255)
    elif "⠀" <= char <= "⣿":
        for bit, (column, row) in enumerate([(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3)]):
            if ord(char) >> bit & 1:
                left, top = w * (0.15 + 0.42 * column), h * (0.25 + 0.19 * row)
                draw.ellipse(box(left, top, left + w * 0.28, top + w * 0.28), 255)
    else:
        return None
    return mask.reduce(OVERSAMPLE)


@functools.cache
def glyph(text, width, bold, size):
    """A mask to paint through. It is a cell wider on each side than its place."""
    w, h = cell_size(size)
    mask = Image.new("L", ((width + 2) * w, h))
    if shape := geometric(text[0], w, h):
        mask.paste(shape, (w, 0))
    else:
        names = BOLD if bold else REGULAR
        face = font(next((n for n in names if all(ord(c) in coverage(n) for c in text)), names[0]), size)
        ImageDraw.Draw(mask).text(((mask.width - round(face.getlength(text[0]))) // 2, round(h * 0.74)), text, 255, face, "ls")
    return mask


def cell_size(size):
    return round(size * 0.6), round(size * 1.32)


def window(capture, columns, rows, scheme=DARK, size=20, title="stagelift demo"):
    """An RGBA picture of the capture in a window frame. size is the font's, in pixels."""
    w, h = cell_size(size)
    pad, bar = size * 3 // 4, size * 2
    image = Image.new("RGB", (columns * w + 2 * pad, rows * h + 2 * pad + bar), scheme.paper)
    image.paste(scheme.bar, (0, 0, image.width, bar))
    ImageDraw.Draw(image).text((image.width // 2, bar // 2), title, "#868c98", font(REGULAR[0], size * 0.85), "mm")
    dot = Image.new("L", (size * OVERSAMPLE,) * 2)
    ImageDraw.Draw(dot).ellipse((0, 0, dot.width - 1, dot.height - 1), 255)
    dot = dot.resize((size * 7 // 10,) * 2, Image.LANCZOS)
    for i, light in enumerate(["#ff5f57", "#febc2e", "#28c840"]):
        image.paste(light, (size + i * size * 6 // 5, (bar - dot.height) // 2), dot)

    for x, y, text, width, pen in cells(capture):
        ink, paper = pen.ink or scheme.ink, pen.paper or scheme.paper
        if pen.reverse:
            ink, paper = paper, ink
        left, top = pad + x * w, bar + pad + y * h
        if paper != scheme.paper:
            image.paste(paper, (left, top, left + width * w, top + h))
        if pen.underline:
            image.paste(ink, (left, top + h - 3, left + width * w, top + h - 2))
        if text != " ":
            image.paste(ink, (left - w, top), glyph(text, width, pen.bold, size))

    outer, inner = (rounded(image.size, inset, size // 2) for inset in (0, 1))
    image.paste(scheme.edge, mask=ImageChops.invert(inner))
    image.putalpha(outer)
    return image


@functools.cache
def rounded(size, inset, radius):
    mask = Image.new("L", (size[0] * 2, size[1] * 2))
    ImageDraw.Draw(mask).rounded_rectangle((2 * inset, 2 * inset, mask.width - 1 - 2 * inset, mask.height - 1 - 2 * inset), 2 * (radius - inset), 255)
    return mask.reduce(2)


CLEAR = 255  # The palette's entry for the window's corners.


def indexed(image):
    """The picture in 255 colours, which is a third of the size."""
    small = image.convert("RGB").quantize(CLEAR, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
    small.putpalette((small.getpalette() + [0] * 768)[:768])
    small.paste(CLEAR, mask=image.getchannel("A").point(lambda alpha: 255 * (alpha < 128)))
    return small


def save_png(image, path):
    indexed(image).save(path, optimize=True, transparency=CLEAR)


def save_gif(frames, path):
    """frames are pairs of a picture and its seconds. They share one palette, so that only changes are stored."""
    w, h = frames[0][0].size
    samples = [image for image, _ in frames[:: max(len(frames) // 10, 1)]] + [frames[-1][0]]
    sheet = Image.new("RGBA", (w, h * len(samples)))
    for i, image in enumerate(samples):
        sheet.paste(image, (0, i * h))
    palette = sheet.convert("RGB").quantize(CLEAR, Image.Quantize.MAXCOVERAGE)
    first, *rest = (image.convert("RGB").quantize(palette=palette, dither=Image.Dither.NONE) for image, _ in frames)
    first.save(path, save_all=True, append_images=rest, duration=[round(1000 * s) for _, s in frames], loop=0, optimize=True)
