"""Limits and timings that the two ends must agree on."""

MESSAGE_BYTES = 128 << 20
"""The largest gRPC message, either way."""

REQUEST_WEIGHT_BYTES = 4 << 20
"""The most weights in one Render request. The library splits larger jobs."""

DIRECTIONS = 16
"""The most directions along which one request may place a model's faces."""

CANVASES = 64
"""The most canvases open in one stream."""

LIVE_REQUEST_BYTES = 2 << 20
"""The largest request in a Live stream."""

LIVE_REQUEST_CHANGES = 4096
"""The most canvas requests in one of them."""

LANDMARK_BYTES = 1 << 20
"""The largest landmark file that may come with a photograph."""

STREAMS = 1000
"""The most streams and calls that a token may have open on one replica, unless it says more."""

OPEN_CALLS = 20_000
"""The same for a server that demands no tokens."""

WORKING_CALLS = 32
"""How many of a token's calls, and how many of its batches, are served at once. Others wait."""

SILENCE_SECONDS = 30
"""How long a Live stream may go without a request, where the server demands tokens."""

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

STREAMS_REFUSAL = "streams open, its limit"
"""The words by which the library knows that a call may be let in once another has ended."""
