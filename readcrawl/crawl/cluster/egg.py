"""The egg that makes the project known to scrapyd. It holds no code.

Python would use an egg's code only under an editable install, so some nodes would go on running an
old version after an upgrade.
"""

import io
import zipfile

from readcrawl.version import VERSION

_METADATA = {
    "EGG-INFO/PKG-INFO": f"Metadata-Version: 2.1\nName: readcrawl\nVersion: {VERSION}\n",
    "EGG-INFO/entry_points.txt": "[scrapy]\nsettings = readcrawl.settings\n",
}


def build_egg() -> bytes:
    egg = io.BytesIO()
    with zipfile.ZipFile(egg, "w") as archive:
        for name, text in _METADATA.items():
            archive.writestr(name, text)
    return egg.getvalue()
