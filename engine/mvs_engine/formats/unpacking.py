"""From a file's bytes to its text, its XML, or the score inside its archive."""

import io
import unicodedata
import xml.etree.ElementTree as ET
import zipfile
import zlib

import chardet

from mvs_engine.errors import InputError
from mvs_engine.formats.limits import MAX_BYTES, MAX_DEPTH, MAX_ELEMENTS

# Among all the encodings there are, a short title fits too many.
ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1250", "cp1251", "cp1252", "cp932")


def text_of(data: bytes) -> str:
    encoding = chardet.detect(data, max_bytes=MAX_BYTES, include_encodings=ENCODINGS)["encoding"]
    return unicodedata.normalize("NFC", data.decode(encoding or "cp1252", "replace"))


def parse_xml(data: bytes) -> ET.Element:
    """Tags lose their namespaces. No DTD or entity is ever fetched."""
    text = text_of(data).lstrip("\ufeff \t\r\n")
    if "<!ENTITY" in text:
        raise InputError("the file defines XML entities, which no score needs")
    if text.count("<") > 2 * MAX_ELEMENTS:
        raise InputError(f"the file has more than the limit of {MAX_ELEMENTS:,} XML elements")
    try:
        root = ET.fromstring(text)
    except (ET.ParseError, ValueError) as error:
        raise InputError(f"the file is not well-formed XML ({error})") from error
    level = [root]
    for _ in range(MAX_DEPTH):
        level = [child for element in level for child in element]
    if level:
        raise InputError(f"the file's XML is nested deeper than the limit of {MAX_DEPTH}")
    for element in root.iter() if "}" in root.tag else ():
        element.tag = element.tag.rpartition("}")[2]
    return root


def unzipped(data: bytes, suffix: str, kind: str) -> bytes:
    """The score in an archive, read in memory, so that its paths mean nothing. Other data is left as it is."""
    if not data.startswith(b"PK"):
        return data

    def member(name: str) -> bytes:
        if archive.getinfo(name).file_size > MAX_BYTES:
            raise InputError(f"the file unpacks to more than the limit of {MAX_BYTES >> 20} MB")
        with archive.open(name) as file:
            return file.read(MAX_BYTES)

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            # The container names the score, but some programs leave an apostrophe in the name unescaped.
            listed = member(name) if (name := "META-INF/container.xml") in archive.namelist() else b""
            names = [
                n for n in archive.namelist() if n.lower().endswith(suffix) and not n.startswith(("META", "__MAC"))
            ]
            return member(min(names, key=lambda n: ("Excerpts/" in n, listed.find(n.encode()) % (len(listed) + 1))))
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, KeyError, EOFError, RuntimeError, ValueError, OSError) as error:
        raise InputError(f"the file is not a whole compressed {kind} archive") from error
