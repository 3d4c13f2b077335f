"""The migrations, one per database format version.

To change the stored format, add a transform or SQL to the last migration. If that one is released, add a new migration.
"""

from bot.storage.migrations import v2, v3
from bot.storage.migrations.json_paths import Migration

# A file's `user_version` is the number of these that have been applied to it.
MIGRATIONS = (Migration(sql_file="v1.sql"), v2.MIGRATION, v3.MIGRATION)
