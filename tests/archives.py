"""WARC records, spelt out so that a test can make them wrong."""

HOME = "https://archived.test"
DATE = "2019-03-04T05:06:07Z"


def record(kind, target, block, *headers, date=DATE):
    lines = ["WARC/1.1", f"WARC-Type: {kind}", f"WARC-Date: {date}", *headers]
    lines += [f"WARC-Target-URI: {target}"] * bool(target) + [f"Content-Length: {len(block)}"]
    return "\r\n".join([*lines, "", ""]).encode() + block + b"\r\n\r\n"


def capture(path, body, *headers, origin=HOME, date=DATE):
    head = "\r\n".join(["HTTP/1.1 200 OK", "Content-Type: text/html", *headers, "", ""])
    return record("response", origin + path, head.encode() + body, date=date)


def chunked(body):
    pieces = (body[start : start + 300] for start in range(0, len(body), 300))
    return b"".join(b"%x\r\n%b\r\n" % (len(one), one) for one in pieces) + b"0\r\n\r\n"
