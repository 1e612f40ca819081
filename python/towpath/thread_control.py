"""Lets threadpoolctl see and limit the engine's threads."""

import functools

from towpath import _engine


@functools.cache
def register() -> None:
    import threadpoolctl

    if not hasattr(threadpoolctl, "register"):  # Before version 3.2.
        return

    class Controller(threadpoolctl.LibController):  # type: ignore[misc]
        user_api = internal_api = "towpath"
        filename_prefixes = ("_engine.",)
        check_symbols = ("tow_threads_get",)

        def get_num_threads(self) -> int:
            return _engine.get_threads()

        def set_num_threads(self, num_threads: int) -> None:
            _engine.set_threads(num_threads)

        def get_version(self) -> str:
            return _engine.VERSION

    threadpoolctl.register(Controller)
