"""The teams' credentials, as one page to print and cut up. It is a single file, and so holds its logo."""

import base64
import mimetypes
from collections.abc import Mapping, Sequence
from typing import Any

from site_generator.palette import on_white
from site_generator.rendering import Renderer


def slips(rows: Sequence[Mapping[str, Any]], title: str, renderer: Renderer) -> str:
    """Renders a slip for each row of credentials. The page holds every token, so it runs none of a theme's code."""
    theme, logo = renderer.theme, ""
    if theme.logo:
        media_type = mimetypes.guess_type(theme.logo)[0] or "image/webp"  # Python knows WebP only from 3.13 on.
        logo = f"data:{media_type};base64,{base64.b64encode(theme.files[theme.logo]).decode()}"
    values = {"rows": rows, "title": title, "picture": logo, "colours": on_white(theme.settings.colours.chosen())}
    return renderer.render_built_in("slips.html", values)
