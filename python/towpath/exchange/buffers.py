"""What every kind of buffer has in common."""

from typing import Protocol, runtime_checkable


@runtime_checkable
class DeviceBufferLike(Protocol):
    """Bytes in a row, on any device. Whatever `as_buffer` returns is one."""

    @property
    def ptr(self) -> int:
        """The address of the first byte."""

    @property
    def size(self) -> int:
        """The number of bytes."""

    @property
    def owner(self) -> object:
        """What keeps the memory alive."""

    @property
    def device(self) -> str:
        """Where the memory is, such as "cpu" or "cuda"."""

    @property
    def readonly(self) -> bool:
        """Whether writing is forbidden."""

    def __getitem__(self, key: slice, /) -> "DeviceBufferLike":
        """Some of the bytes, in the same memory."""
