"""HTML from templates. Everything is escaped, and a page may load nothing from a network."""

import base64
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined


def render(template: Path, **context: object) -> str:
    return _environment(template.parent).get_template(template.name).render(context)


def data_uri(content: str | bytes, media_type: str = "image/svg+xml") -> str:
    """Embed a picture or a sound. Inside <img>, an SVG can run no script."""
    encoded = base64.b64encode(content.encode() if isinstance(content, str) else content)
    return f"data:{media_type};base64,{encoded.decode()}"


def cell(value: object) -> str:
    """Show a table's cell: undefined as a dash, and numbers to a useful precision."""
    if value is None:
        return "–"
    if not isinstance(value, float):
        return str(value)
    return (
        f"{value:.0f}" if abs(value) >= 1000 else f"{value:.2g}" if 0 < abs(value) < 0.01 else f"{value:.2f}"
    )


@cache
def _environment(folder: Path) -> Environment:
    environment = Environment(
        loader=FileSystemLoader(folder),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"cell": cell, "data_uri": data_uri}
    return environment
