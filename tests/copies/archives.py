"""Makes WARC records byte by byte, so that a test can make them as other crawlers do."""

import gzip

SITE = "http://old.test/"


def record(kind, url, block, day=1, **headers):
    fields = {"Type": kind, "Target-URI": SITE + url, "Date": f"2009-03-{day:02}T10:00:00Z"}
    fields |= {name.replace("_", "-"): value for name, value in headers.items()}
    head = "".join(f"WARC-{name}: {value}\r\n" for name, value in fields.items())
    return f"WARC/1.0\r\n{head}Content-Length: {len(block)}\r\n\r\n".encode() + block + b"\r\n\r\n"


def response(url, body, status=200, http="", media_type="text/html", kind="response", **headers):
    body = body.encode() if isinstance(body, str) else body
    return record(
        kind, url, f"HTTP/1.1 {status} X\r\nContent-Type: {media_type}\r\n{http}\r\n".encode() + body, **headers
    )


def post(url, body, **headers):
    head = f"POST /{url} HTTP/1.1\r\nContent-Type: application/x-www-form-urlencoded\r\n\r\n"
    return record("request", url, (head + body).encode(), **headers)


def packed(records):
    return b"".join(map(gzip.compress, records))
