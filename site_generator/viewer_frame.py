"""The page that shows a challenge's own viewer. docs/security.md says how it confines one.

It is no template, so that no theme can weaken it. Its rules are all in the page, so they hold on any web server.
"""

import json
from functools import cache
from pathlib import Path

from site_generator.rendering import script_hash

_PAGE = """\
<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src blob: data:; frame-src 'none'; object-src 'none'; \
script-src blob: 'unsafe-inline' 'unsafe-eval'; style-src blob: data: 'unsafe-inline'; base-uri 'none'; \
form-action 'none'">
<meta http-equiv="Content-Security-Policy" content="script-src '{hash}' 'strict-dynamic' 'unsafe-eval'; \
worker-src blob:">
<meta http-equiv="x-dns-prefetch-control" content="off">
<meta name="referrer" content="no-referrer">
<title>Replay</title>
<style>
html, body, iframe {{ display: block; width: 100%; height: 100%; margin: 0; border: 0; background: white }}
</style>
<script>{script}</script>
</head>
<body>
"""


@cache
def frame_page() -> bytes:
    """Returns the page that waits for the one around it to send a viewer and a match."""
    parts = (Path(__file__).with_name("frame") / f"{name}.js" for name in ("outer", "inner", "start"))
    # In a function, none of its names can clash with a viewer's.
    script = "(() => {\n" + "\n".join(part.read_text() for part in parts) + "})();"
    return _PAGE.format(hash=script_hash(script), script=script).encode()


def standalone_page(given: object) -> bytes:
    """Returns that page with the viewer and the match in it, to open from a disk."""
    text = json.dumps(given).replace("<", "\\u003c")
    return frame_page() + f'<script type="application/json" id="given">{text}</script>'.encode()
