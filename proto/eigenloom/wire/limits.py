"""Limits and timings that the two ends must agree on."""

MESSAGE_BYTES = 128 << 20
"""The largest gRPC message, either way."""

REQUEST_WEIGHT_BYTES = 4 << 20
"""The most weights in one Render request. The library splits larger jobs."""

CANVASES = 64
"""The most canvases open in one stream."""

KEEPALIVE_MS = 10_000
"""How long a connection may be silent before it is pinged, and how long the answer may take."""

GRPC_OPTIONS: list[tuple[str, int | str]] = [
    ("grpc.max_send_message_length", MESSAGE_BYTES),
    ("grpc.max_receive_message_length", MESSAGE_BYTES),
    ("grpc.keepalive_time_ms", KEEPALIVE_MS),
    ("grpc.keepalive_timeout_ms", KEEPALIVE_MS),
    ("grpc.http2.ping_timeout_ms", KEEPALIVE_MS),
    ("grpc.http2.max_pings_without_data", 0),
    # A fixed flow-control window. Probing for one costs a ping, and both ends several wake-ups,
    # for nearly every message.
    ("grpc.http2.bdp_probe", 0),
    ("grpc.http2.lookahead_bytes", 4 << 20),
]
