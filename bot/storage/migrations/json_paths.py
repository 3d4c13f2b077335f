"""Building blocks of a migration: SQL, JSON selectors, and transforms that modify the selected objects in place.

A transform works on untyped JSON and must not import the game's classes, which change in later releases.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

type JsonObject = dict[str, Any]
type Transform = Callable[[JsonObject], None]


@dataclass(frozen=True, slots=True)
class JsonSelector:
    """Selects all JSON objects of one type, such as units, in any record that contains them."""

    find_objects: Callable[[str, JsonObject], Iterable[JsonObject]]  # arguments: the record's name and its JSON

    @classmethod
    def from_records(cls, selected_name: str) -> JsonSelector:
        """Select whole records whose codec in `bot.storage.codecs` is named `selected_name`."""
        return cls(lambda record_name, record: [record] if record_name == selected_name else [])

    def select_children(self, *keys: str) -> JsonSelector:
        """Select the objects under any of `keys`.

        A list yields its elements, and a null or missing key yields nothing.
        """

        def find_children(record_name: str, record: JsonObject) -> Iterator[JsonObject]:
            for json_object in self.find_objects(record_name, record):
                for key in keys:
                    yield from _iter_objects(json_object.get(key))

        return JsonSelector(find_children)

    def filter_by(self, key: str, *values: object) -> JsonSelector:
        """Select only the objects whose `key` has one of `values`."""
        return JsonSelector(
            lambda record_name, record: (
                json_object for json_object in self.find_objects(record_name, record) if json_object.get(key) in values
            )
        )

    def __or__(self, other: JsonSelector) -> JsonSelector:
        return JsonSelector(
            lambda record_name, record: (
                *self.find_objects(record_name, record),
                *other.find_objects(record_name, record),
            )
        )


def build_key_renamer(new_keys: dict[str, str] | None = None, /, **child_transforms: Transform) -> Transform:
    """Return a transform that renames an object's keys by `new_keys`, which maps old keys to new ones.

    It first applies each of `child_transforms` to the objects under the old key of that name.
    """
    renames = new_keys or {}

    def rename_keys(json_object: JsonObject) -> None:
        for key, transform in child_transforms.items():
            for child in _iter_objects(json_object.get(key)):
                transform(child)
        json_object |= {renames[key]: json_object.pop(key) for key in renames.keys() & json_object.keys()}

    return rename_keys


def _iter_objects(value: Any) -> Iterator[JsonObject]:
    """Yield `value`, or its elements at any depth if it is a list, or nothing if it is None."""
    if isinstance(value, list):
        for element in value:
            yield from _iter_objects(element)
    elif value is not None:
        yield value


class RecordTransforms:
    """A list of transforms with their selectors, in registration order."""

    def __init__(self) -> None:
        self.entries: list[tuple[JsonSelector, Transform]] = []

    def register_for(self, selector: JsonSelector) -> Callable[[Transform], Transform]:
        """Return a decorator that registers a transform to be called on each object that `selector` selects."""

        def register_transform(transform: Transform) -> Transform:
            self.entries.append((selector, transform))
            return transform

        return register_transform


class Migration:
    """An upgrade to the next format: an optional SQL file in this package, and transforms for the JSON records."""

    def __init__(self, *, sql_file: str | None = None, transforms: RecordTransforms | None = None) -> None:
        self._sql_file = sql_file
        self.transforms = transforms.entries if transforms else []

    def read_sql(self) -> str:
        return files().joinpath(self._sql_file).read_text("utf-8") if self._sql_file else ""

    def transform_record(self, record_name: str, record: JsonObject) -> None:
        """Apply every transform to `record` in place."""
        for selector, transform in self.transforms:
            for json_object in list(selector.find_objects(record_name, record)):
                transform(json_object)
