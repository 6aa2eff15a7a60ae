"""Small PDF documents, set line by line."""

import textwrap
import zlib

WIDTH, STEP = 70, 12  # Characters of a line, and points between two.
HELVETICA = "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>"


def set_lines(paragraphs, top=700):
    """Each line with its size and its height on the page."""
    for paragraph in paragraphs:
        text, size = paragraph if isinstance(paragraph, tuple) else (paragraph, 10)
        for line in textwrap.wrap(text, WIDTH):
            yield line, size, top
            top -= STEP * size // 10
        top -= STEP


def drawn(text, size, height, left=50, font="Prose"):
    return f"BT /{font} {size} Tf {left} {height} Td ({text}) Tj ET"


def pdf(*pages, link=None, is_packed=False, **facts):
    """Each page is a list of lines as `drawn` takes them, or of the PDF's own operators."""
    info = "".join(f"/{name} ({value})" for name, value in facts.items())
    note = "<</Subtype/Link/Rect[{}]/A<</S/URI/URI({})>>>>".format(*link) if link else ""
    kids = " ".join(f"{5 + 2 * at} 0 R" for at in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}/MediaBox[0 0 595 842]/Resources<</Font<</Code 3 0 R/Prose{HELVETICA}>>>>>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Courier>>",
        f"<<{info}>>",
    ]
    for lines in pages:
        stream = "\n".join(line if isinstance(line, str) else drawn(*line) for line in lines)
        objects.append(f"<</Type/Page/Parent 2 0 R/Contents {len(objects) + 2} 0 R/Annots[{note}]>>")
        filters = "/Filter[/ASCIIHexDecode/FlateDecode]" if is_packed else ""
        stream = zlib.compress(stream.encode()).hex() if is_packed else stream
        objects.append(f"<</Length {len(stream)}{filters}>>\nstream\n{stream}\nendstream")
    content, places = "%PDF-1.4\n", []
    for number, each in enumerate(objects, 1):
        places.append(f"{len(content):010} 00000 n \n")
        content += f"{number} 0 obj\n{each}\nendobj\n"
    size = len(objects) + 1
    table = f"xref\n0 {size}\n0000000000 65535 f \n{''.join(places)}"
    return f"{content}{table}trailer\n<</Size {size}/Root 1 0 R/Info 4 0 R>>\nstartxref\n{len(content)}\n%%EOF".encode()
