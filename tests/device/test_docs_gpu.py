"""The examples in docs/gpu.md print what is shown."""

import pytest

from interpreter import run_python
from test_docs import blocks

EXAMPLES = list(zip(blocks("gpu.md", "python"), blocks("gpu.md", ""), strict=True))


@pytest.mark.parametrize(("program", "printed"), EXAMPLES, ids=range(len(EXAMPLES)))
def test_an_example(program, printed):
    assert run_python(program).stdout == printed
