"""An author's image, once it is known to be one that reads nothing else and runs nothing."""

import hashlib
import re
from xml.etree import ElementTree

from ae_cli.render.document import Picture
from ae_cli.support import limits
from ae_cli.support.errors import InputError

_PNG, _JPEG = b"\x89PNG\r\n\x1a\n", b"\xff\xd8\xff"
_WITHIN_ITSELF = re.compile(r"#|data:(image/(png|jpe?g)|font/|application/(x-)?font)")
_IN_A_STYLE = re.compile(r"(?i)url\(\s*['\"]?([^)]*)|(@import)")
_ACTIVE = ("script", "iframe", "object", "embed", "set", "animate")


def _require_a_still_svg(content: bytes) -> None:
    refusal = InputError("this SVG has a script, or reads another file", hint="export it as plain SVG, or as PNG")
    if re.search(rb"<!ENTITY|<\?xml-stylesheet|\0", content):
        raise refusal
    try:
        root = ElementTree.fromstring(content)
    except (ElementTree.ParseError, ValueError, LookupError):
        root = ElementTree.Element("")
    if root.tag != "{http://www.w3.org/2000/svg}svg":
        raise InputError("this is not a PNG, JPEG or SVG image", hint="save it again as one")
    for element in root.iter():
        tag, texts = element.tag.rpartition("}")[2].lower(), [*element.attrib.values()]
        named = {name.rpartition("}")[2].lower(): value.strip() for name, value in element.attrib.items()}
        targets = [value for name, value in named.items() if name in ("href", "src")]
        targets = [each for each in targets if not (tag == "a" and each.startswith(("http://", "https://")))]
        for text in [*texts, element.text or ""] if tag == "style" else texts:
            targets += ["".join(found) for found in _IN_A_STYLE.findall(text)]
        if (
            tag in _ACTIVE
            or any(name.startswith("on") for name in named)
            or not all(map(_WITHIN_ITSELF.match, targets))
        ):
            raise refusal


def as_picture(content: bytes) -> Picture:
    """Its kind goes by what is in it, and not by its name."""
    if content.startswith(_PNG):
        suffix = "png"
        limits.PIXELS.enforce(int.from_bytes(content[16:20]) * int.from_bytes(content[20:24]))
    elif content.startswith(_JPEG):
        suffix = "jpg"
    else:
        suffix = "svg"
        _require_a_still_svg(content)
    return Picture(f"{hashlib.sha256(content).hexdigest()[:16]}.{suffix}", content)


def media_type(picture: Picture) -> str:
    return {"png": "image/png", "jpg": "image/jpeg", "svg": "image/svg+xml"}[picture.name.rpartition(".")[2]]
