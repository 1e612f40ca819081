"""`%load_ext towpath` and `%%towpath_profile`, for IPython and Jupyter."""

import ast
import functools
import shlex
from typing import Any

from IPython.core.error import UsageError
from IPython.display import display

from towpath import switch
from towpath.profiling import files, tables
from towpath.profiling.profiler import Profiler
from towpath.profiling.summary import summarize


def load(shell: Any) -> None:
    """Options from an earlier `install` stay."""
    if not switch.is_installed():
        switch.install()
    magic = functools.update_wrapper(functools.partial(towpath_profile, shell), towpath_profile)
    shell.register_magic_function(magic, "cell", "towpath_profile")


def towpath_profile(shell: Any, line: str, cell: str) -> Any:
    """Runs the cell, and shows what ran fast, what ran in stock, and why.

    Usage: %%towpath_profile [--profile-out FILE.json|FILE.html]
    """
    try:
        match [part for word in shlex.split(line) for part in _split_option(word)]:
            case []:
                path = None
            case ["--profile-out" as option, name]:
                path = files.choose(option, name)
            case _:
                raise ValueError(f"%%towpath_profile takes only --profile-out FILE, not {line!r}")
    except ValueError as error:
        raise UsageError(str(error)) from None

    source = "\n" + shell.transform_cell(cell)  # The magic's own line is the first.
    file = shell.compile.cache(source)
    body = shell.transform_ast(shell.compile.ast_parse(source, file))
    last = body.body.pop().value if body.body and isinstance(body.body[-1], ast.Expr) else None
    steps = [shell.compile(body, file, "exec")]
    if last:
        steps.append(shell.compile(ast.Expression(last), file, "eval"))

    profiler = Profiler()
    profiler.start()
    try:
        return [eval(step, shell.user_global_ns, shell.user_ns) for step in steps][-1]
    finally:
        profiler.stop()
        summary = summarize(profiler)
        for each in summary.lines:
            each.file = "cell" if each.file == file else each.file
        forms = {"text/plain": tables.as_text(summary), "text/html": tables.as_fragment(summary)}
        display(forms, raw=True)
        if path:
            files.write(summary, path)


def _split_option(word: str) -> list[str]:
    return word.split("=", 1) if word.startswith("--") else [word]
