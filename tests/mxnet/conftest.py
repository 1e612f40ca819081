import sys
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).parents[1] / "python"))
pytest.register_assert_rewrite("interpreter", "layouts")
