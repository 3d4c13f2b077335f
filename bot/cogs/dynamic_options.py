"""Adds slash-command options that are declared in `rules` to a handler's signature."""

import inspect
from collections.abc import Callable
from typing import Any, NamedTuple

from discord import app_commands


class OptionSpec(NamedTuple):
    name: str
    annotation: Any
    description: str
    required: bool = False


def add_options[F: Callable[..., Any]](options: list[OptionSpec]) -> Callable[[F], F]:
    """Return a decorator that adds `options` to the signature of a handler, which receives them as `**kwargs`.

    discord.py reads the signature, and needs required options to come first.
    """

    def decorate_handler(handler: F) -> F:
        self, interaction, *declared_parameters, _ = inspect.signature(handler).parameters.values()
        keyword, empty = inspect.Parameter.KEYWORD_ONLY, inspect.Parameter.empty
        added_parameters = [
            inspect.Parameter(
                option.name, keyword, default=empty if option.required else None, annotation=option.annotation
            )
            for option in options
        ]
        parameters = sorted(
            [*added_parameters, *(parameter.replace(kind=keyword) for parameter in declared_parameters)],
            key=lambda parameter: parameter.default is not empty,
        )
        handler.__signature__ = inspect.Signature([self, interaction, *parameters])  # type: ignore[attr-defined]
        return app_commands.describe(**{option.name: option.description for option in options})(handler)

    return decorate_handler
