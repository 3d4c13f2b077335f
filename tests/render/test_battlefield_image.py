"""The content and layout of the battlefield image."""

import io
from itertools import combinations

import pytest
from PIL import Image, ImageFont

from bot.render.battlefield_image import canvas, style
from bot.render.battlefield_image.canvas import fit_text
from bot.render.battlefield_image.draw import draw_png
from bot.render.battlefield_image.labels import DRAWABLE_PATTERN, MAX_KEY_LENGTH
from bot.render.battlefield_image.layout import compute_layout
from bot.render.formatting import SIDE_PALETTE
from bot.render.pagination import get_utf16_length
from rules import roster
from rules.fog.visibility import GM_VIEWER, Viewer
from rules.orders import give_order
from tests.support.image_fixtures import (
    FIVE_BY_FIVE_LAYOUT,
    build_round_image,
    build_state_image,
    create_field_battle,
    create_populated_battle,
)

VETERAN_STATS = {"stats": "Veteran"}
ARCHER_STATS = VETERAN_STATS | {"missile": "longbow 1d6"}
UNDRAWABLE_NAMES = ["槍兵", "الفرسان", "קשתים", "सेना", "ทหาร", "🐉", "Guard 衛"]


def get_tiles_by_label(image):
    return {tile.label: tile for row in image.rows for tile in row}


def list_counters(tile):
    return [counter for side_group in tile.side_groups for stack in side_group.stacks for counter in stack]


def get_counters_by_label(image):
    return {counter.label: counter for tile in get_tiles_by_label(image).values() for counter in list_counters(tile)}


def get_labelled_arrows(image):
    labels = {
        element.id: label
        for label, element in (*get_tiles_by_label(image).items(), *get_counters_by_label(image).items())
    }
    return {(arrow.kind, labels.get(arrow.tail), labels.get(arrow.head)) for arrow in image.arrows}


def create_siege_battle(**rules):
    battle = create_field_battle(
        "siege",
        ("Pikes", "Town", 30, "Gate", VETERAN_STATS | {"owner": "<@1>"}),
        ("Archers", "Town", 20, "Gate", ARCHER_STATS | {"behind": "Pikes"}),
        ("Orcs", "Horde", 60, "Road"),
        morale="off",
        **rules,
    )
    give_order(
        battle, battle.find_unit("Orcs"), action="attack", target=battle.find_unit("Pikes")
    )  # by default they avoid the gate
    return battle


def test_round_image_has_terrain_goal_arrows_and_alt_text():
    image = build_round_image(create_siege_battle())
    gate = get_tiles_by_label(image)["Gate"]
    assert (gate.terrain, gate.width, gate.controller_colour_slot) == ("narrow", 6, 0)
    assert [label for label, tile in get_tiles_by_label(image).items() if tile.is_goal] == [
        "Courtyard"
    ] and "12" in image.goal
    assert get_labelled_arrows(image) == {
        ("move", "Road", "Orcs"),
        ("melee", "Orcs", "Pikes"),
        ("melee", "Pikes", "Orcs"),
        ("missile", "Archers", "Orcs"),
    }
    assert "Gate (narrow 6), held by Town: Town has Pikes, Archers (behind Pikes); Horde has Orcs." in image.alt_text


def test_screen_is_drawn_between_enemy_and_screened_unit():
    image = build_round_image(create_siege_battle())
    boxes, counters = compute_layout(image).counters, get_counters_by_label(image)
    assert sorted(counters, key=lambda label: boxes[counters[label].id].top) == ["Orcs", "Pikes", "Archers"]
    assert counters["Archers"].relation == "behind"


def test_destroyed_unit_is_drawn_only_in_its_last_round():
    battle = create_field_battle(
        "open", ("Ogres", "Horde", 30, "Centre"), ("Scouts", "Town", 2, "Centre", VETERAN_STATS)
    )
    scouts = get_counters_by_label(build_round_image(battle))["Scouts"]
    assert (scouts.presence, scouts.strength) == ("out", "lost")
    assert list(get_counters_by_label(build_state_image(battle))) == ["Ogres"]


@pytest.mark.parametrize(("fog", "strength"), [("stats", "60"), ("numbers", "")])
def test_counter_strength_respects_fog(fog, strength):
    assert get_counters_by_label(build_state_image(create_siege_battle(fog=fog)))["Orcs"].strength == strength


def test_hidden_units_and_orders_appear_only_to_owner_and_gm():
    baseline, with_secrets = create_siege_battle(), create_siege_battle()
    for name, side in (("伏兵", "Town"), ("Rivals", "Third party")):
        roster.add(
            with_secrets, {"name": name, "side": side, "count": "9", "place": "Woods", "hidden": "yes"} | VETERAN_STATS
        )
    give_order(with_secrets, with_secrets.find_unit("Pikes"), place="Courtyard")
    for battle in (baseline, with_secrets):
        roster.add(
            battle, {"name": "鬼", "side": "Horde", "count": "5", "place": "Camp", "owner": "<@2>"} | VETERAN_STATS
        )
    opponent = Viewer(owners=frozenset(["<@2>"]))
    assert build_state_image(with_secrets) == build_state_image(baseline) and build_state_image(
        with_secrets, opponent
    ) == build_state_image(baseline, opponent)
    owner_image = build_state_image(with_secrets, Viewer(owners=frozenset(["<@1>"])))
    assert [
        (counter.label, counter.presence) for counter in list_counters(get_tiles_by_label(owner_image)["Woods"])
    ] == [("#2", "unseen")]
    assert (
        get_labelled_arrows(owner_image) == {("ordered", "Pikes", "Courtyard")}
        and "Rivals" in build_state_image(with_secrets, GM_VIEWER).alt_text
    )


@pytest.mark.parametrize(("unit_count", "side_count"), [(2, 2), (10, 2), (100, 2), (100, 8)])
@pytest.mark.parametrize(
    "layout", ["siege", "pass", "North / South", FIVE_BY_FIVE_LAYOUT], ids=lambda layout: layout[:5]
)
def test_every_unit_is_counted_and_counters_do_not_overlap(layout, unit_count, side_count):
    battle = create_populated_battle(layout, unit_count, side_count)
    initial_image = build_state_image(battle)
    counters = [counter for tile in get_tiles_by_label(initial_image).values() for counter in list_counters(tile)]
    assert (
        sum(int(counter.label.split()[0]) if counter.presence == "crowd" else 1 for counter in counters) == unit_count
    )
    assert unit_count > 10 or all(counter.presence == "present" for counter in counters)
    for image in (initial_image, build_round_image(battle), build_round_image(battle)):
        image_layout = compute_layout(image)
        for tile in get_tiles_by_label(image).values():
            boxes, tile_box = (
                [image_layout.counters[counter.id] for counter in list_counters(tile)],
                image_layout.tiles[tile.id],
            )
            assert all(tile_box.clamp_point(corner) == corner for box in boxes for corner in (box[:2], box[2:]))
            assert not any(first_box.overlaps(second_box) for first_box, second_box in combinations(boxes, 2))
        png = Image.open(io.BytesIO(draw_png(image)))
        assert get_utf16_length(image.alt_text) <= 1_024 and (side_count > 2 or png.height <= 1.35 * png.width)


def test_font_has_a_glyph_for_every_drawable_character():
    font = ImageFont.FreeTypeFont(canvas.FONT_PATH, 20, layout_engine=ImageFont.Layout.BASIC)

    def get_glyph(char):
        return font.getbbox(char), bytes(font.getmask(char))

    missing_glyph, drawable = get_glyph("槍"), filter(DRAWABLE_PATTERN.fullmatch, map(chr, range(0x20000)))
    assert get_glyph("ท") == missing_glyph and [char for char in drawable if get_glyph(char) == missing_glyph] == []


@pytest.mark.parametrize("name", UNDRAWABLE_NAMES)
def test_undrawable_name_is_listed_in_the_key(name, monkeypatch):
    battle = create_field_battle(
        f"{name} / Лес", (name, name, 5, name, VETERAN_STATS), ("Café 🔥", "Ελλάς", 5, "Лес", VETERAN_STATS)
    )
    image, drawn_texts = build_state_image(battle), []
    monkeypatch.setattr(canvas.Canvas, "draw_text", lambda _, text, *rest: drawn_texts.append(text))
    draw_png(image)
    assert set(drawn_texts) == {"A", "#1", "Side 1", "Лес", "Café", "Ελλάς", "5"}
    assert image.label_key == " · ".join(f"{label}\xa0\u2068{name}\u2069" for label in ("Side 1", "A", "#1"))


def test_unit_labels_are_unique():
    names = ["Guard 🔥", "Guard ❄️", "Guard", "#1"]
    image = build_state_image(
        create_field_battle("open", *((name, "Town", 5, "Left", VETERAN_STATS) for name in names))
    )
    assert list(get_counters_by_label(image)) == ["#2", "#3", "Guard", "#1"]


def test_longest_key_and_alt_text_fit_their_limits():
    names = [chr(0x20000 + index) * 40 for index in range(100)]
    layout = " / ".join(", ".join(names[start : start + 5]) for start in range(0, 25, 5))
    image = build_state_image(
        create_field_battle(
            layout, *((name, names[index % 4], 5, names[index % 25], VETERAN_STATS) for index, name in enumerate(names))
        )
    )
    assert (
        get_utf16_length(image.label_key) <= MAX_KEY_LENGTH
        and image.label_key.count("#") == 100
        and get_utf16_length(image.alt_text) <= 1_024
    )


def test_abbreviated_name_keeps_its_numeric_suffix():
    text, size = fit_text("Skeleton Archers 12", 50, 11)
    assert text.startswith("Sk") and text.endswith(" 12") and canvas.measure_text_width(text, size) <= 50


def test_each_side_has_a_unique_symbol_and_sufficient_contrast():
    assert len(set(style.SIDE_SYMBOLS)) == len(SIDE_PALETTE)
    for colour_slot in range(len(SIDE_PALETTE)):
        linear = [((channel / 255 + 0.055) / 1.055) ** 2.4 for channel in style.get_dark_side_colour(colour_slot)]
        luminance = 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]
        assert 1.05 / (luminance + 0.05) >= 4.5
