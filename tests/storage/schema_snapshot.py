"""Formats the stored schema as text. `python -m tests.storage.schema_snapshot` writes the current format's snapshot."""

import json
import re
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from pydantic import TypeAdapter

from bot.storage.codecs import CODECS
from bot.storage.migration_runner import migrate_database
from bot.storage.migrations import MIGRATIONS

TEST_DIRECTORY = Path(__file__).parent
UPDATE_COMMAND = "uv run python -m tests.storage.schema_snapshot"
_IGNORED_KEYWORDS = ("title", "description", "default", "discriminator")


def get_snapshot_path(version):
    return TEST_DIRECTORY / "schemas" / f"format-{version}.txt"


def is_released(version):
    """Return whether `released/` contains a database fixture of format `version`."""
    return (TEST_DIRECTORY / "released" / f"format-{version}.db").exists()


def format_update_instructions(version):
    if is_released(version):
        return (
            f"Format {version} is released, so its schema cannot change. Add bot/storage/migrations/v{version + 1}.py "
            f"with transforms for the change, list it in MIGRATIONS, and run: {UPDATE_COMMAND}"
        )
    return (
        f"The schema has changed. Add a transform for older records to bot/storage/migrations/v{version}.py "
        f"(a new field whose default is right for them needs none), and run: {UPDATE_COMMAND}"
    )


def format_schema():
    return "\n".join([*_list_sql_statements(), "", *format_codec_schemas()]) + "\n"


def _list_sql_statements():
    with tempfile.TemporaryDirectory() as directory:
        migrate_database(path := Path(directory, "empty.db"))
        with closing(sqlite3.connect(path)) as connection:
            statements = connection.execute(
                "SELECT sql FROM sqlite_master WHERE name NOT LIKE 'sqlite%' ORDER BY tbl_name, type != 'table', name"
            ).fetchall()
    return [" ".join(re.sub(r"--.*", "", sql).split()) for (sql,) in statements]


def format_codec_schemas(codecs=CODECS):
    """Yield one line per field of `codecs`, by path. Class names and field order do not affect the output."""
    schemas, root_schema = TypeAdapter.json_schemas([(codec.name, "validation", codec.adapter) for codec in codecs])
    formatter = _SchemaFormatter(root_schema.get("$defs", {}))
    for codec in codecs:
        columns = ", ".join(f"{column}{' (compressed)' * column.compressed}" for column in codec.columns)
        yield f"# {codec.name}, in {columns}{', without nulls' * codec.omits_none}"
        yield from formatter.format_lines(codec.name, schemas[codec.name, "validation"])


class _SchemaFormatter:
    def __init__(self, definitions):
        self._definitions = definitions
        self._first_paths = {}

    def format_lines(self, path, schema, default=""):
        nested_lines = []
        return [f"{path}: {self._format_type(path, schema, nested_lines)}{default}", *nested_lines]

    def _resolve_reference(self, schema):
        return self._definitions[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema

    def _format_type(self, path, schema, nested_lines):
        """Return a short description of the type `schema`, and append the lines for its fields to `nested_lines`."""
        reference, schema = schema.get("$ref"), self._resolve_reference(schema)
        if "properties" in schema:
            if reference in self._first_paths:
                return f"like {self._first_paths[reference]}"
            self._first_paths[reference] = path
            for name, field in sorted(schema["properties"].items()):
                default = _format_default(field, required=name in schema.get("required", ()))
                nested_lines += self.format_lines(f"{path}.{name}", field, default)
            return "object"
        if options := schema.get("anyOf") or schema.get("oneOf"):
            sorted_options = sorted(options, key=self._format_discriminator)
            return " | ".join(
                sorted(
                    {
                        self._format_type(path + self._format_discriminator(member), member, nested_lines)
                        for member in sorted_options
                    }
                )
            )
        if "enum" in schema or "const" in schema:
            return " | ".join(sorted(map(json.dumps, schema.get("enum") or [schema["const"]])))
        if "prefixItems" in schema:
            items = (  # a named tuple is stored by position, so include its field names to detect reordering
                f"{item.get('title', '').lower()} {self._format_type(f'{path}[{index}]', item, nested_lines)}".strip()
                for index, item in enumerate(schema["prefixItems"])
            )
            return f"({', '.join(items)})"
        if "items" in schema:
            return f"[{self._format_type(f'{path}[]', schema['items'], nested_lines)}]"
        if isinstance(values := schema.get("additionalProperties"), dict):
            keys = (
                self._format_type(path, schema["propertyNames"], nested_lines)
                if "propertyNames" in schema
                else "string"
            )
            return f"{{{keys}: {self._format_type(f'{path}.*', values, nested_lines)}}}"
        return (
            " ".join(str(value) if key == "type" else f"{key}={value}" for key, value in _list_constraints(schema))
            or "any"
        )

    def _format_discriminator(self, schema):
        """Return the constant fields of `schema`, which distinguish it from other members of a union."""
        fields = self._resolve_reference(schema).get("properties", {})
        return "".join(f"<{field['const']}>" for _, field in sorted(fields.items()) if "const" in field)


def _list_constraints(schema):
    return sorted(((key, value) for key, value in schema.items() if key not in _IGNORED_KEYWORDS), reverse=True)


def _format_default(field, *, required):
    if required:
        return ""
    return f" = {json.dumps(field['default'], sort_keys=True)}" if "default" in field else " (optional)"


def write_snapshot():
    version = len(MIGRATIONS)
    if is_released(version):
        sys.exit(format_update_instructions(version))
    get_snapshot_path(version).write_text(format_schema(), encoding="utf-8", newline="\n")
    print(f"Wrote {get_snapshot_path(version)}")


if __name__ == "__main__":
    write_snapshot()
