"""Anti-aliased shapes and text, measured in points.

Pillow does not anti-alias shapes, so they are drawn through masks.
"""

import io
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from math import ceil, floor
from pathlib import Path

lazy from PIL import Image, ImageDraw, ImageFont

from bot.render.battlefield_image.layout import Box, Point

Colour = tuple[int, int, int]
Shape = tuple[Point, ...]  # polygon vertices, with coordinates from -1 to 1

FONT_PATH = Path(__file__).parent / "font" / "RobotoCondensed-Medium.ttf"
PIXELS_PER_POINT = 3  # as on a phone's screen
_SUPERSAMPLING_FACTOR = 4
_CAP_HEIGHT_RATIO = 0.71  # relative to the font size
MIN_FONT_SIZE = 9.0  # smallest legible size on a phone


def unpack_rgb(colour: int) -> Colour:
    return colour >> 16, colour >> 8 & 255, colour & 255


def blend_colours(colour: Colour, other: Colour, fraction: float) -> Colour:
    """Interpolate from `colour` (`fraction` 0) to `other` (`fraction` 1)."""
    red, green, blue = (
        round(channel + (other_channel - channel) * fraction)
        for channel, other_channel in zip(colour, other, strict=True)
    )
    return red, green, blue


@lru_cache(maxsize=4096)
def measure_text_width(text: str, size: float) -> float:
    return _load_font(size).getlength(text) / PIXELS_PER_POINT


class Canvas:
    def __init__(self, width: float, height: float, background: Colour) -> None:
        self._image = Image.new("RGB", (_to_pixels(width), _to_pixels(height)), background)

    def draw_box(self, box: Box, colour: Colour, radius: float = 0) -> None:
        left, top, right, bottom = map(_to_pixels, box)
        corner_radius = min(_to_pixels(radius), (right - left) // 2, (bottom - top) // 2)
        # Only the corners need a mask, and filling is many times faster without one.
        self._image.paste(colour, (left + corner_radius, top, right - corner_radius, bottom))
        if corner_radius:
            self._image.paste(colour, (left, top + corner_radius, right, bottom - corner_radius))
            positions = [(x, y) for y in (top, bottom - corner_radius) for x in (left, right - corner_radius)]
            for position, mask in zip(positions, _build_corner_masks(corner_radius), strict=True):
                self._image.paste(colour, position, mask)

    def draw_shape(self, shape: Shape, centre: Point, radius: float, colour: Colour) -> None:
        mask = _build_shape_mask(shape, _to_pixels(radius))
        self._image.paste(
            colour, (_to_pixels(centre[0]) - mask.width // 2, _to_pixels(centre[1]) - mask.height // 2), mask
        )

    def draw_paths(
        self, lines: Sequence[Sequence[Point]], width: float, polygons: Sequence[Sequence[Point]], colour: Colour
    ) -> None:
        """Draw the polylines in `lines` and the filled `polygons` through a single mask."""
        xs, ys = zip(*(point for part in (*lines, *polygons) for point in part), strict=True)
        left, top, scale = floor(min(xs) - width), floor(min(ys) - width), 2 * PIXELS_PER_POINT
        mask = Image.new("L", (ceil(max(xs) + width - left) * scale, ceil(max(ys) + width - top) * scale))
        drawer = ImageDraw.Draw(mask)
        for line in lines:
            drawer.line([((x - left) * scale, (y - top) * scale) for x, y in line], 255, round(width * scale), "curve")
        for polygon in polygons:
            drawer.polygon([((x - left) * scale, (y - top) * scale) for x, y in polygon], 255)
        self._image.paste(colour, (left * PIXELS_PER_POINT, top * PIXELS_PER_POINT), mask.reduce(2))

    def draw_text(self, text: str, position: Point, size: float, colour: Colour) -> None:
        """Draw `text` with its left edge, at half the cap height, at `position`."""
        mask, left, top = _build_text_mask(text, size)
        self._image.paste(
            colour, (_to_pixels(position[0]) + left, _to_pixels(position[1] + size * _CAP_HEIGHT_RATIO / 2) + top), mask
        )

    def encode_png(self) -> bytes:
        self._image.save(encoded := io.BytesIO(), "PNG", compress_level=2)
        return encoded.getvalue()


def _to_pixels(points: float) -> int:
    return round(points * PIXELS_PER_POINT)


@cache
def _load_font(size: float) -> ImageFont.FreeTypeFont:
    # Every Pillow build has the basic layout engine, so the image is identical on every host.
    return ImageFont.FreeTypeFont(FONT_PATH, size * PIXELS_PER_POINT, layout_engine=ImageFont.Layout.BASIC)


@lru_cache(maxsize=1024)
def _build_text_mask(text: str, size: float) -> tuple[Image.Image, int, int]:
    """Return the mask for `text`, and its left and top offsets in pixels from the start of the baseline."""
    left, top, right, bottom = map(round, _load_font(size).getbbox(text, anchor="ls"))
    mask = Image.new("L", (right - left, bottom - top))
    ImageDraw.Draw(mask).text((-left, -top), text, 255, _load_font(size), "ls")
    return mask, left, top


@cache
def _build_shape_mask(shape: Shape, radius: int) -> Image.Image:
    half = radius * _SUPERSAMPLING_FACTOR
    mask = Image.new("L", (2 * half, 2 * half))
    ImageDraw.Draw(mask).polygon([((1 + x) * half, (1 + y) * half) for x, y in shape], 255)
    return mask.reduce(_SUPERSAMPLING_FACTOR)


@cache
def _build_corner_masks(radius: int) -> list[Image.Image]:
    supersampled = Image.new("L", (2 * radius * _SUPERSAMPLING_FACTOR, 2 * radius * _SUPERSAMPLING_FACTOR))
    ImageDraw.Draw(supersampled).ellipse((0, 0, supersampled.width - 1, supersampled.height - 1), 255)
    disc = supersampled.reduce(_SUPERSAMPLING_FACTOR)
    return [disc.crop((x, y, x + radius, y + radius)) for y in (0, radius) for x in (0, radius)]


def fit_text(text: str, max_width: float, size: float) -> tuple[str, float]:
    """Return the text and font size that fit `max_width`, reducing `size` first and then abbreviating `text`."""
    for candidate_size in (size, (size + MIN_FONT_SIZE) / 2):
        if measure_text_width(text, candidate_size) <= max_width:
            return text, candidate_size
    return next(
        (
            abbreviation
            for abbreviation in _iter_abbreviations(text)
            if measure_text_width(abbreviation, MIN_FONT_SIZE) <= max_width
        ),
        "",
    ), MIN_FONT_SIZE


def _iter_abbreviations(text: str) -> Iterator[str]:
    """Yield ever shorter forms of `text`, cutting the longest word first so that "Skeleton Archers 2" keeps
    its number.
    """
    yield text
    words = text.split()
    word_lengths = [len(word) for word in words]
    while max(word_lengths) > 2:
        longest_index = word_lengths.index(max(word_lengths))
        # The full stop replaces at least two letters
        word_lengths[longest_index] = min(word_lengths[longest_index] - 1, len(words[longest_index]) - 2)
        yield " ".join(
            word[:length] + "." * (length < len(word)) for word, length in zip(words, word_lengths, strict=True)
        )
    initials = "".join(word[0] for word in words)
    yield from (initials[:length] for length in range(len(initials), 0, -1))
