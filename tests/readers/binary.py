"""Files that LibreOffice cannot save, put together as [MS-XLSB], [MS-OXMSG] and [MS-CFB] have it."""

from struct import pack

from tests.readers.packages import zipped

END, NONE = -2, -1  # of a chain of sectors; in place of a sector or an entry
RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def record(kind, data=b""):
    head = b""
    for number in (kind, len(data)):
        while number > 127:
            head, number = head + bytes([number & 127 | 128]), number >> 7
        head += bytes([number])
    return head + data


def wide(text):
    return pack("<I", len(text)) + text.encode("utf-16-le")


def row(number, *cells, hidden=False):
    """Each cell is its kind of record, its style and its data."""
    head = record(0, pack("<IIHBBBI", number, 0, 300, 0, 0x10 if hidden else 0, 0, 0))
    return head + b"".join(record(kind, pack("<II", at, style) + data) for at, (kind, style, data) in enumerate(cells))


def links(*targets):
    each = "".join(
        f'<Relationship Id="r{n}" Type="{RELATIONSHIPS}/{k}" Target="{t}"/>' for n, (k, t) in enumerate(targets)
    )
    return f'<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{each}</Relationships>'


def xlsb(path, rows, before=b"", after=b"", strings=()):
    """Style 0: plain, 1: a percentage, 2: a date, 3: kilograms. Font 1 is struck out. Sheet 2 is hidden."""
    fonts = [record(43, pack("<4H12xB", 220, flags, 400, 0, 0) + wide("Arial")) for flags in (0, 8)]
    styles = [record(47, pack("<3H10x", 0, number_format, 0)) for number_format in (0, 9, 14, 164)]
    style_sheet = [
        *(record(278), record(615, pack("<I", 1)), record(44, pack("<H", 164) + wide('0.0" kg"')), record(616)),
        *(record(611, pack("<I", 2)), *fonts, record(612), record(626, pack("<I", 1))),
        *(
            record(47, pack("<3H10x", 0xFFFF, 0, 0)),
            record(627),
            record(617, pack("<I", 4)),
            *styles,
            record(618),
            record(279),
        ),
    ]
    sheets = [
        record(156, pack("<II", n, n + 1) + wide(f"r{n}") + wide(name)) for n, name in enumerate(["Stock", "Old"])
    ]
    shared = [
        record(159, pack("<II", len(strings), len(strings))),
        *(record(19, each) for each in strings),
        record(160),
    ]
    opening = record(129) + record(148, pack("<4I", 0, 9, 0, 9))
    parts = {
        "xl/workbook.bin": b"".join(
            [record(131), record(143), *sheets, record(144), record(157, bytes(26)), record(132)]
        ),
        "xl/styles.bin": b"".join(style_sheet),
        "xl/sharedStrings.bin": b"".join(shared),
        "xl/worksheets/1.bin": opening + before + record(145) + b"".join(rows) + record(146) + after + record(130),
        "xl/worksheets/2.bin": opening + record(145) + row(0, (6, 0, wide("Not agreed"))) + record(146) + record(130),
        "_rels/.rels": links(("officeDocument", "xl/workbook.bin")),
        "xl/_rels/workbook.bin.rels": links(
            *[("worksheet", f"worksheets/{n}.bin") for n in (1, 2)],
            ("styles", "styles.bin"),
            ("sharedStrings", "sharedStrings.bin"),
        ),
        "[Content_Types].xml": '<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types"><Default '
        'Extension="bin" ContentType="application/vnd.ms-excel.sheet.binary.macroEnabled.main"/></Types>',
    }
    return zipped(path, parts)


def properties(values, head):
    """The streams of a message, a recipient or an attachment. A float is a time, in seconds from 1970."""
    table, streams = bytes(head), {}
    for number, value in values.items():
        if isinstance(value, float):
            table += pack("<HHIQ", 0x40, number, 6, int(value + 11_644_473_600) * 10**7)
        elif isinstance(value, int):
            table += pack("<HHIQ", 3, number, 6, value)
        else:
            kind, data = (0x1F, value.encode("utf-16-le")) if isinstance(value, str) else (0x102, value)
            table += pack("<HHIQ", kind, number, 6, len(data))
            streams[f"__substg1.0_{number:04X}{kind:04X}"] = data
    return streams | {"__properties_version1.0": table}


def compound_file(tree):
    """`tree` has bytes for a stream and a dict for a storage. Each stream is under 4,096 bytes, and all under 50 KB."""
    entries, small, small_chains = [], bytearray(), []

    def add(name, content, sibling):
        child, start, size = NONE, END, 0
        if isinstance(content, dict):
            for key, value in content.items():
                child = add(key, value, child)
        else:
            start, size = len(small_chains), len(content)
            small.extend(padded(content, 64))
            small_chains.extend([*range(start + 1, len(small) // 64), END])
        kind = 1 if isinstance(content, dict) else 2
        if name == "Root Entry":
            kind, start, size = 5, 1, len(small)
        fields = name.encode("utf-16-le"), 2 * len(name) + 2, kind, 1, NONE, sibling, child, start, size
        entries.append(pack("<64sHBB3i36xiQ", *fields))
        return len(entries)  # the root, which is added last, goes first

    add("Root Entry", tree, NONE)
    parts = [small, pack(f"<{len(small_chains)}i", *small_chains), b"".join([entries[-1], *entries[:-1]])]
    parts, chains, starts = [padded(part, 512) for part in parts], [-3], []
    for part in parts:
        starts.append(len(chains))
        chains += [*range(len(chains) + 1, len(chains) + len(part) // 512), END]
    fields = 62, 3, 0xFFFE, 9, 6, 1, starts[2], 4096, starts[1], len(parts[1]) // 512, END, 0, 0
    header = bytes.fromhex("d0cf11e0a1b11ae1") + pack("<16x5H10x2i4x6i", *fields)
    return header.ljust(512, b"\xff") + pack(f"<{len(chains)}i", *chains).ljust(512, b"\xff") + b"".join(parts)


def padded(data, size):
    return bytes(data) + bytes(-len(data) % size)
