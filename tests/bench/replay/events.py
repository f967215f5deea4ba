"""Watch events, as they are sent."""

EXPIRED = (
    b'{"type":"ERROR","object":{"kind":"Status","apiVersion":"v1","metadata":{},'
    b'"status":"Failure","message":"too old resource version","reason":"Expired","code":410}}\n'
)


def event(kind: bytes, item: bytes) -> bytes:
    return b'{"type":"%b","object":{"kind":"Pod","apiVersion":"v1",%b}\n' % (kind, item[1:])


def end_of_initial_events(version: int) -> bytes:
    return event(
        b"BOOKMARK",
        b'{"metadata":{"resourceVersion":"%d",'
        b'"annotations":{"k8s.io/initial-events-end":"true"}}}' % version,
    )


def chunk(line: bytes) -> bytes:
    return b"%x\r\n%b\r\n" % (len(line), line)
