"""What all handles that can be closed have in common."""

import abc
from typing import TypeVar

H = TypeVar("H", bound="Closing")


class Closing(abc.ABC):
    """Closes at the end of a `with` or `async with` block."""

    @abc.abstractmethod
    def close(self) -> object: ...

    def __enter__(self: H) -> H:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    async def __aenter__(self: H) -> H:
        return self

    async def __aexit__(self, *exception: object) -> None:
        self.close()
