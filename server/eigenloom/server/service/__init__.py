"""The gRPC service: calls and live streams. It holds no mathematics."""
