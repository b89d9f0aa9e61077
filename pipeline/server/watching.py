"""Makes the page on which a match that was played at home is watched."""

import base64
from collections.abc import Mapping

from pipeline.model.displays import Viewer, unpack
from site_generator.viewer_frame import standalone_page


def page_to_watch(viewer: Viewer, match: Mapping[str, object], files: Mapping[str, bytes]) -> bytes:
    attachments = {name: base64.b64encode(content).decode() for name, content in files.items()}
    return standalone_page({"viewer": unpack(viewer.files), "match": match, "attachments": attachments})
