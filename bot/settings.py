"""Settings, from the environment or a .env file."""

from pathlib import Path

from pydantic import PositiveFloat, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict

from rules.errors import UserError


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_file=".env", env_file_encoding="utf-8-sig", env_ignore_empty=True, extra="ignore"
    )

    discord_token: SecretStr = SecretStr("")
    shieldwall_database: Path = Path("shieldwall.db")
    shieldwall_database_lasts: bool = False  # asserts that the database directory survives a restart
    shieldwall_retry_seconds: PositiveFloat = 5  # the first delay before reconnecting to Discord

    @property
    def database_path(self) -> Path:
        return self.shieldwall_database.expanduser().resolve()


class StartupError(UserError):
    """A problem that the operator must fix. The message says how, and is printed without a traceback."""
