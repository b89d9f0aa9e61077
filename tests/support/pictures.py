"""The smallest pictures that a statement can show."""

import zlib


def _chunk(kind, data):
    return len(data).to_bytes(4) + kind + data + zlib.crc32(kind + data).to_bytes(4)


def png(width=3):
    """A black line of that many pixels."""
    header = _chunk(b"IHDR", width.to_bytes(4) + bytes([0, 0, 0, 1, 8, 0, 0, 0, 0]))
    return b"\x89PNG\r\n\x1a\n" + header + _chunk(b"IDAT", zlib.compress(bytes(1 + width))) + _chunk(b"IEND", b"")


# Each of these is an inch wide.
EPS = "%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 72 36\n0 0 36 36 rectfill\nshowpage\n"
PDF = (
    "%PDF-1.4\n1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj\n2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj\n"
    "3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 72 36]>> endobj\ntrailer <</Root 1 0 R>>\n%%EOF\n"
)
SVG = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 96 48"><rect width="48" height="48"/>'
    '<script>localStorage.ran = "yes"</script></svg>'
)
