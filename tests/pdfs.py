"""Small PDF documents, set line by line."""

import textwrap

WIDTH, STEP = 70, 12  # Characters of a line, and points between two.


def set_lines(paragraphs, top=700):
    """Each line with its size and its height on the page."""
    for paragraph in paragraphs:
        text, size = paragraph if isinstance(paragraph, tuple) else (paragraph, 10)
        for line in textwrap.wrap(text, WIDTH):
            yield line, size, top
            top -= STEP * size // 10
        top -= STEP


def pdf(*pages, **facts):
    """Each page is a list of lines as `set_lines` gives them."""
    info = "".join(f"/{name} ({value})" for name, value in facts.items())
    kids = " ".join(f"{5 + 2 * at} 0 R" for at in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}/MediaBox[0 0 595 842]/Resources<</Font<</F 3 0 R>>>>>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Courier>>",
        f"<<{info}>>",
    ]
    for lines in pages:
        stream = "\n".join(f"BT /F {size} Tf 50 {height} Td ({text}) Tj ET" for text, size, height in lines)
        objects.append(f"<</Type/Page/Parent 2 0 R/Contents {len(objects) + 2} 0 R>>")
        objects.append(f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream")
    content, places = "%PDF-1.4\n", []
    for number, each in enumerate(objects, 1):
        places.append(f"{len(content):010} 00000 n \n")
        content += f"{number} 0 obj\n{each}\nendobj\n"
    size = len(objects) + 1
    table = f"xref\n0 {size}\n0000000000 65535 f \n{''.join(places)}"
    return f"{content}{table}trailer\n<</Size {size}/Root 1 0 R/Info 4 0 R>>\nstartxref\n{len(content)}\n%%EOF".encode()
