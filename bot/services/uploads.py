"""Files that users attach, which are downloaded only after their size is checked."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from rules.armies.army_file import loader


@dataclass(frozen=True, slots=True)
class Upload:
    filename: str
    size_bytes: int
    download: Callable[[], Awaitable[bytes]]

    async def read_content(self) -> bytes:
        """Download the file, or raise `UserError` if it is larger than an army file may be."""
        loader.validate_file_size(self.size_bytes)
        return await self.download()
