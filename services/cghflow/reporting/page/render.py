"""Templates, with their scripts and styles inlined. All other text is escaped."""

import math
from base64 import b64encode
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from cghflow.model.codec import to_json
from cghflow.reporting import palette
from cghflow.reporting.alleles import kind_name
from cghflow.reporting.document import NOTICE

_FOLDER = Path(__file__).parent


def render(template: str, **context: Any) -> bytes:
    return _environment().get_template(template).render(context).encode()


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_FOLDER / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals |= {"inline": _inline, "notice": NOTICE, "colours": palette.CALL_COLOURS}
    environment.filters |= {
        "script_json": _script_json,
        "css_text": _css_text,
        "shown": _shown,
        "words": _words,
        "kind_name": kind_name,
        "percent": lambda share: None if share is None else f"{100 * share:.1f}%",
        "bases": _bases,
        "png": lambda image: f"data:image/png;base64,{b64encode(image).decode()}",
    }
    return environment


@cache
def _inline(*paths: str) -> Markup:
    return Markup("\n".join((_FOLDER / path).read_text(encoding="utf-8") for path in paths))


def _script_json(value: object) -> Markup:
    """With no `<` left, nothing can end the script element or open a comment in it."""
    return Markup(to_json(value).replace(b"<", b"\\u003c").decode())


def _css_text(text: str) -> Markup:
    """A CSS string in which every character is an escape."""
    return Markup('"' + "".join(f"\\{ord(character):06x}" for character in text) + '"')


def _words(name: str) -> str:
    return name.replace("_", " ")


def _shown(value: object) -> str:
    """Any value of result.json, for people."""
    match value:
        case None | "" | [] | ():
            return "\N{EN DASH}"
        case bool():
            return "yes" if value else "no"
        case int():
            return f"{value:,}"
        case float() if not math.isfinite(value):
            return _shown(None)
        case float():
            text = f"{value:,.0f}" if abs(value) >= 100 else f"{value + 0.0:.3g}"
            return text.replace("-", "\N{MINUS SIGN}")
        case list() | tuple():
            return ", ".join(map(_shown, value))
    return str(value)


def _bases(size: int) -> str:
    if size >= 1_000_000:
        return f"{size / 1e6:.1f} Mb"
    return f"{size / 1e3:.0f} kb" if size >= 1000 else f"{size} bp"
