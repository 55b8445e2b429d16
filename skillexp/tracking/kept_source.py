"""The source of the user's own code as a run keeps it, which others may be able to read."""

import re
from collections.abc import Mapping

from skillexp.errors import InputError
from skillexp.own_code import SECRET_NAME, OwnCode

FOLDER = "source"
MOST_BYTES = 2**20

_GIVEN = r"""["']?\]?\s*(?::[\w |]+)?[:=,]\s*\(?\s*[rbfu]{0,2}"""  # as in x = , "x": , ["x"] = and ("x",
_NAMED_TEXT = re.compile(rf"""({SECRET_NAME}\w*{_GIVEN})("{{3}}|'{{3}}|"|').*?\2""", re.I | re.S)
_CREDENTIAL = re.compile(
    r"(?<=://)[^\s/'\"]+(?=@)"  # the user and password of a URL
    r"|\b(?:sk-|ghp_|github_pat_|hf_|xox[abp]-|AKIA|Bearer )[\w-]{16,}"
    r"|(?<=PRIVATE KEY-----).*?(?=-----END)",
    re.S,
)


def source_files(code: Mapping[str, OwnCode]) -> dict[str, bytes]:
    """source/GROUP/PATH for each file of the code, which is given by group."""
    files = {
        f"{FOLDER}/{group}/{path}": without_secrets(text).encode()
        for group, own in code.items()
        for path, text in own.used_files().items()
    }
    if (size := sum(map(len, files.values()))) > MOST_BYTES:
        raise InputError(f"it has {size:,} bytes, and a run keeps at most {MOST_BYTES:,}.")
    return files


def without_secrets(source: str) -> str:
    """Source with *** for text that has a name such as `api_key`, or that looks like a credential."""
    return _CREDENTIAL.sub("***", _NAMED_TEXT.sub(r"\1\2***\2", source))
