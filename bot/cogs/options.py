"""Choices and autocomplete callbacks for slash-command options."""

from collections.abc import Awaitable, Callable, Coroutine, Iterable, Mapping
from typing import Any

from discord.app_commands import Choice

from bot.discord_io.client import Interaction
from bot.discord_io.interaction_responder import InteractionResponder
from bot.discord_io.request_factory import build_request_context
from bot.render.formatting import replace_server_emoji
from bot.services import autocomplete, saved_armies
from bot.services.request_context import RequestContext
from rules.armies import completions
from rules.errors import UserError
from rules.fog.battle_view import UnitView
from rules.model import name_matching
from rules.model.house_rules import METHOD_DESCRIPTIONS

MAX_CHOICE_LENGTH = 100
METHOD_CHOICES = [
    Choice(name=f"{method}: {description}", value=str(method)) for method, description in METHOD_DESCRIPTIONS.items()
]

# Takes the request, the command's other options and the partial text.
type SuggestionSource = Callable[[RequestContext, Any, str], Awaitable[Iterable[str]]]
type AutocompleteCallback = Callable[[Interaction, str], Coroutine[Any, Any, list[Choice[str]]]]


def _build_autocomplete(
    source: SuggestionSource, *, filter_by_text: bool = True, allow_new: bool = False, has_labels: bool = False
) -> AutocompleteCallback:
    """Return an autocomplete callback that suggests the names from `source`.

    With `filter_by_text`, only names that match the user's text are suggested. With `allow_new`, the text itself is
    suggested first. With `has_labels`, `source` returns a mapping of each name to the text to show for it.
    """

    async def suggest_choices(interaction: Interaction, text: str) -> list[Choice[str]]:
        try:
            candidates = await source(
                build_request_context(interaction, InteractionResponder(interaction)), interaction.namespace, text
            )
        except UserError:
            return []
        suggested_names = name_matching.list_completions(text, candidates) if filter_by_text else list(candidates)
        suggested_names = autocomplete.prepend_query(text, suggested_names) if allow_new else suggested_names
        labels = candidates if has_labels and isinstance(candidates, Mapping) else {}
        return [
            Choice(name=replace_server_emoji(labels.get(name, name)), value=name)
            for name in suggested_names[: autocomplete.MAX_SUGGESTIONS]
            if len(name) <= MAX_CHOICE_LENGTH
        ]

    return suggest_choices


def _build_selection_autocomplete(
    predicate: Callable[[UnitView], object], *, require_gm: bool = True
) -> AutocompleteCallback:
    """Return an autocomplete callback for an option that takes a list of units and sides."""
    return _build_autocomplete(
        lambda request, _, text: autocomplete.suggest_selections(request, text, predicate, require_gm=require_gm),
        filter_by_text=False,
    )


suggest_visible_units = _build_autocomplete(lambda request, *_: autocomplete.suggest_units(request, bool))
suggest_gm_units = _build_autocomplete(lambda request, *_: autocomplete.suggest_units(request, bool, require_gm=True))
suggest_fighting_units = _build_autocomplete(
    lambda request, *_: autocomplete.suggest_units(request, lambda unit: unit.is_fighting, require_gm=True)
)
suggest_gm_selections = _build_selection_autocomplete(bool)
suggest_fighting_selections = _build_selection_autocomplete(lambda unit: unit.is_fighting)
suggest_reserve_selections = _build_selection_autocomplete(lambda unit: unit.is_reserve)
suggest_own_selections = _build_selection_autocomplete(
    lambda unit: unit.is_commandable and unit.is_in_play, require_gm=False
)
suggest_own_heroes = _build_autocomplete(
    lambda request, *_: autocomplete.suggest_units(request, lambda unit: unit.is_commandable and unit.is_hero)
)
suggest_targets = _build_autocomplete(
    lambda request, namespace, _: autocomplete.suggest_targets(request, namespace.unit, namespace.power)
)
suggest_powers = _build_autocomplete(lambda request, namespace, _: autocomplete.suggest_powers(request, namespace.unit))
suggest_gm_enemies = _build_autocomplete(
    lambda request, namespace, _: autocomplete.suggest_related_units(
        request, namespace.unit, friends=False, require_gm=True
    )
)
suggest_groups = _build_autocomplete(
    lambda request, namespace, _: autocomplete.suggest_related_units(request, namespace.hero, friends=True)
)
suggest_mergeable_units = _build_autocomplete(
    lambda request, namespace, _: autocomplete.suggest_merge_targets(request, namespace.unit)
)
suggest_sides = _build_autocomplete(lambda request, *_: autocomplete.suggest_sides(request), allow_new=True)
suggest_modifier_reasons = _build_autocomplete(
    lambda request, namespace, _: autocomplete.suggest_modifier_reasons(request, namespace.unit), allow_new=True
)
suggest_saved_armies = _build_autocomplete(lambda request, *_: autocomplete.suggest_own_armies(request))
suggest_armies_to_save = _build_autocomplete(
    lambda request, *_: autocomplete.suggest_own_armies(request), allow_new=True
)
suggest_armies_to_load = _build_autocomplete(lambda request, *_: saved_armies.get_army_labels(request), has_labels=True)
suggest_new_unit_names = _build_autocomplete(
    lambda request, _, text: autocomplete.suggest_new_unit_names(request, text), filter_by_text=False
)
suggest_creatures = _build_autocomplete(
    lambda request, _, text: autocomplete.suggest_creatures(request, text), filter_by_text=False
)
suggest_battles = _build_autocomplete(lambda request, *_: autocomplete.suggest_battles(request))
suggest_existing_sides = _build_autocomplete(lambda request, *_: autocomplete.suggest_sides(request))
suggest_sides_to_play = _build_autocomplete(
    lambda request, namespace, _: autocomplete.suggest_sides_to_play(request, namespace.army)
)
suggest_own_sides = _build_autocomplete(lambda request, *_: autocomplete.suggest_sides_to_save(request))
suggest_time_zones = _build_autocomplete(lambda _, __, text: autocomplete.suggest_zones(text), filter_by_text=False)
suggest_places = _build_autocomplete(lambda request, *_: autocomplete.suggest_places(request))
suggest_routes = _build_autocomplete(
    lambda request, _, text: autocomplete.suggest_routes(request, text), filter_by_text=False
)
# The same command may set a new layout, so the goal may be a new place.
suggest_goals = _build_autocomplete(lambda request, *_: autocomplete.suggest_places(request), allow_new=True)
suggest_layouts = _build_autocomplete(lambda request, _, text: autocomplete.suggest_layouts(text), filter_by_text=False)
suggest_screens = _build_autocomplete(
    lambda request, namespace, _: autocomplete.suggest_screens(request, namespace.unit, None)
)
suggest_new_unit_screens = _build_autocomplete(
    lambda request, namespace, _: autocomplete.suggest_screens(request, None, namespace.side)
)
STATS_AUTOCOMPLETES = {
    "stats": _build_autocomplete(
        lambda request, _, text: autocomplete.suggest_creatures_and_classes(request, text), filter_by_text=False
    ),
    "powers": _build_autocomplete(
        lambda _, __, text: autocomplete.suggest_from_completer(completions.suggest_powers, text), filter_by_text=False
    ),
    "traits": _build_autocomplete(
        lambda _, __, text: autocomplete.suggest_from_completer(completions.suggest_traits, text), filter_by_text=False
    ),
}
