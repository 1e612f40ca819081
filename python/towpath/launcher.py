"""Runs a program as `python` does, with towpath installed.

Every import here delays the program and hides any module of the same name beside it, so the
command line is parsed by hand.
"""

import builtins
import io
import marshal
import os
import runpy
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib.machinery import BuiltinImporter, SourceFileLoader, SourcelessFileLoader
from importlib.util import MAGIC_NUMBER
from types import CodeType, ModuleType, TracebackType
from typing import Any, NoReturn

import towpath
from towpath import devices
from towpath.memory import limit, preloading

HELP = """\
usage: towpath [options] (script.py | -m module | -c code | -) [arguments]

Runs a Python program with towpath's fast paths behind pandas. Everything after
the script, module or code belongs to the program.

options:
  --threads N          use at most N threads (default: every core)
  --memory-limit SIZE  keep about SIZE in memory, such as 4G or auto, and the
                       rest on disk (default: no limit)
  --spill-dir DIR      put that in DIR (default: a temporary folder on a disk)
  --device NAME        compute on cuda, cuda:N or emulated (default: cpu)
  --profile            report what ran fast, what did not and why, at the end
  --profile-out FILE   write that report to FILE.json or FILE.html as well
  --check              run stock beside each fast path, and raise if they differ
  --strict             raise if a large call cannot take its fast path
  --version            print what a bug report needs, and exit
  -h, --help           print this help and exit

The variables TOWPATH_THREADS, TOWPATH_MEMORY_LIMIT, TOWPATH_SPILL_DIR,
TOWPATH_DEVICE, TOWPATH_CHECK and TOWPATH_STRICT stand for their options."""

OPTIONS_WITH_VALUES = ("--memory-limit", "--spill-dir", "--device", "--profile-out")
USAGE_STATUS = 2
PYC_HEADER_BYTES = 16

Runner = Callable[[str, list[str]], None]


def main() -> None:
    """Runs the program that `sys.argv` names. Its exceptions, and so its status, pass through."""
    if not sys.flags.safe_path:
        del sys.path[0]  # The interpreter put it there for the launcher.
    words = sys.argv[1:]
    chosen = _consume_options(words)
    run, target = (_print_version, "") if "--version" in chosen else _consume_target(words)
    try:
        _set_limit(chosen.get("--memory-limit"), chosen.get("--spill-dir"))
        devices.set_variable(chosen.get("--device"))
        towpath.install()
        if chosen.keys() & {"--profile", "--profile-out"}:
            from towpath.profiling.whole_run import profile_until_exit

            profile_until_exit(chosen.get("--profile-out"))
    except (ValueError, towpath.DeviceError) as error:
        _fail(str(error))
    try:
        run(target, words)
    except SystemExit:
        raise
    except BaseException as error:
        _hide_launcher_frames(error)
        raise


def _consume_options(words: list[str]) -> dict[str, str]:
    """Removes the leading options from `words`, and returns those that it has not acted on."""
    chosen: dict[str, str] = {}
    while words and words[0] != "--" and (words[0].startswith("--") or words[0] == "-h"):
        match words.pop(0).split("=", 1):
            case ["-h" | "--help"]:
                print(HELP)
                sys.exit()
            case ["--version" | "--profile" as option]:
                chosen[option] = ""
            case ["--check" | "--strict" as option]:
                os.environ[f"TOWPATH_{option[2:].upper()}"] = "1"
            case ["--threads"]:
                _set_threads(_consume_value("--threads", words))
            case ["--threads", count]:
                _set_threads(count)
            case [option, *value] if option in OPTIONS_WITH_VALUES:
                chosen[option] = value[0] if value else _consume_value(option, words)
            case unknown:
                _fail(f"unknown option {'='.join(unknown)} (see --help)")
    return chosen


def _consume_target(words: list[str]) -> tuple[Runner, str]:
    """Returns how to run the program and what it is, leaving only its arguments in `words`."""
    if not words:
        _fail("expected a script, -m module or -c code (see --help)")
    word = words.pop(0)
    if word == "--":
        word = _consume_value(word, words)
    elif word.startswith(("-m", "-c")):
        run = _run_module if word.startswith("-m") else _run_command
        return run, word[2:] or _consume_value(word, words)
    elif word.startswith("-") and word != "-":
        _fail(f"unknown option {word} (Python's own options go before -m towpath)")
    return _run_stdin if word == "-" else _run_path, word


def _consume_value(option: str, words: list[str]) -> str:
    if not words:
        _fail(f"{option} expects an argument")
    return words.pop(0)


def _set_threads(count: str) -> None:
    if not (count.isascii() and count.isdigit() and int(count) > 0):
        _fail(f"--threads expects a positive integer, not {count!r}")
    os.environ["TOWPATH_THREADS"] = count  # Child processes inherit it.


def _set_limit(size: str | None, folder: str | None) -> None:
    if size is not None:
        limit.parse_size("--memory-limit", size)
        os.environ[limit.LIMIT_VARIABLE] = size
    limit.install(None, folder, folder_name="--spill-dir")
    if limit.current:
        preloading.restart_with_shim()
        if folder is not None:
            os.environ[limit.FOLDER_VARIABLE] = limit.current.folder


def _fail(message: str, program: str = "towpath") -> NoReturn:
    print(f"{program}: {message}", file=sys.stderr)
    sys.exit(USAGE_STATUS)


def _print_version(*_: object) -> None:
    from towpath import version_report

    print(*version_report.lines(), sep="\n")


def _run_module(name: str, arguments: list[str]) -> None:
    _become_main(["-m", *arguments], search_first=os.getcwd())
    _run_as_main_module(name, set_argv=True)


def _run_command(source: str, arguments: list[str]) -> None:
    namespace = _become_main(["-c", *arguments], search_first="")
    if sys.version_info >= (3, 14):
        import textwrap

        source = textwrap.dedent(source)
    code = compile(source + "\n", "<string>", "exec")
    if sys.version_info >= (3, 13):  # From then on, tracebacks quote the command.
        import linecache

        # The first releases of 3.13 keep the source by name, and later ones by code object.
        is_by_code = hasattr(linecache, "_interactive_cache")
        vars(linecache)["_register_code"](code if is_by_code else "<string>", source, "<string>")
    exec(code, namespace)


def _run_stdin(dash: str, arguments: list[str]) -> None:
    namespace = _become_main([dash, *arguments], search_first="")
    namespace.update(_file_names("<stdin>"))
    _execute_file(compile(sys.stdin.buffer.read(), "<stdin>", "exec"), namespace)


def _run_path(path: str, arguments: list[str]) -> None:
    # The interpreter makes the path absolute without normalising it.
    absolute = os.getcwd() if path in ("", ".") else os.path.join(os.getcwd(), path)
    if _is_folder_or_zip(absolute):
        _become_main([path, *arguments], search_first=None)
        sys.path.insert(0, absolute)  # Even under -P, because `__main__.py` is imported from it.
        _run_as_main_module("__main__", set_argv=False)
    else:
        folder = os.path.dirname(os.path.realpath(path))
        _run_script(absolute, _become_main([path, *arguments], search_first=folder))


def _is_folder_or_zip(path: str) -> bool:
    for find_importer in sys.path_hooks:
        with suppress(ImportError):
            find_importer(path)
            return True
    return False


def _run_script(path: str, namespace: dict[str, Any]) -> None:
    try:
        with io.open_code(path) as file:
            content = file.read()
    except OSError as error:
        reason = f"[Errno {error.errno}] {error.strerror}"
        _fail(f"can't open file {path!r}: {reason}", program=sys.orig_argv[0])
    is_compiled = path.endswith(".pyc") or content.startswith(MAGIC_NUMBER[:2])
    loader = SourcelessFileLoader if is_compiled else SourceFileLoader
    namespace.update(_file_names(path), __loader__=loader("__main__", path))
    _execute_file(_load_pyc(content) if is_compiled else compile(content, path, "exec"), namespace)


def _file_names(path: str) -> dict[str, str | None]:
    return {"__file__": path, **({"__cached__": None} if sys.version_info < (3, 15) else {})}


def _load_pyc(content: bytes) -> CodeType:
    if not content.startswith(MAGIC_NUMBER):
        raise RuntimeError("Bad magic number in .pyc file")
    with suppress(EOFError, TypeError, ValueError):
        if isinstance(code := marshal.loads(content[PYC_HEADER_BYTES:]), CodeType):
            return code
    raise RuntimeError("Bad code object in .pyc file")


def _execute_file(code: CodeType, namespace: dict[str, Any]) -> None:
    """Flushes as the interpreter does after a file, so that a log has output before traceback."""
    try:
        exec(code, namespace)
    finally:
        for stream in ("stderr", "stdout"):
            with suppress(Exception):  # The program may have closed or removed it.
                getattr(sys, stream).flush()


def _run_as_main_module(name: str, *, set_argv: bool) -> None:
    """Calls what the interpreter calls. `runpy.run_module` would take `__main__` away after."""
    runpy._run_module_as_main(name, set_argv)  # type: ignore[attr-defined]


def _become_main(argv: list[str], search_first: str | None) -> dict[str, Any]:
    """Gives the program its `sys.argv`, `sys.path[0]` and `__main__`. Returns its globals."""
    sys.argv[:] = argv
    if search_first is not None and not sys.flags.safe_path:
        sys.path.insert(0, search_first)
    sys.modules["__main__"] = ModuleType("__main__")
    namespace = vars(sys.modules["__main__"])
    if sys.version_info < (3, 14):
        namespace["__annotations__"] = {}
    namespace.update(__loader__=BuiltinImporter, __builtins__=builtins)
    return namespace


def _hide_launcher_frames(error: BaseException) -> None:
    """Arranges for the program's `sys.excepthook` to see only the program's frames.

    The exception goes on to the interpreter, which alone can die by SIGINT after the `atexit`
    functions have run. It gains frames on the way, so a hook cuts them off at the last moment.
    """
    program_hook = getattr(sys, "excepthook", sys.__excepthook__)
    program_frames = _skip_launcher_frames(error.__traceback__)

    def report(kind: type[BaseException], value: BaseException, _: TracebackType | None) -> None:
        sys.excepthook = program_hook
        sys.last_traceback = value.__traceback__ = program_frames
        try:
            program_hook(kind, value, program_frames)
        except BaseException as hook_error:
            hook_error.__traceback__ = _skip_launcher_frames(hook_error.__traceback__)
            raise

    sys.excepthook = report


def _skip_launcher_frames(traceback: TracebackType | None) -> TracebackType | None:
    while traceback is not None and traceback.tb_frame.f_globals is globals():
        traceback = traceback.tb_next
    return traceback
