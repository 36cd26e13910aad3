import os
import socket


def test_euro_has_a_rate():
    with socket.create_connection(("127.0.0.1", int(os.environ["RATES_PORT"])), timeout=5) as service:
        assert service.recv(100).startswith(b"EUR ")
