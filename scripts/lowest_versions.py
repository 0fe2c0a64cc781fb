"""Print each requirement in pyproject.toml at its lower bound, for `make test-lowest`.

A resolver that merely prefers low versions moves past a bound that conflicts, leaving it untested.
"""

import re
import tomllib
from pathlib import Path

project = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))["project"]
for requirement in (*project["dependencies"], *project["optional-dependencies"]["dev"]):
    print(re.sub(r">=([\d.]+)(,<[\d.]+)?", r"==\1", requirement, count=1))
