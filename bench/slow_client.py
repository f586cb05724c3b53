"""Chat requests whose bodies the caller sends, or whose replies it reads, at a pace of its own."""

import socket
from http.client import HTTPConnection

from servers import CHAT, HOST, Server

# The system would otherwise take megabytes of a reply off the server's hands.
RECEIVE_BUFFER_BYTES = 16 << 10


def begin(server: Server, length: int, zipped: bool = False) -> HTTPConnection:
    """Sends the headers alone."""
    connection = HTTPConnection(HOST, server.port)
    connection.sock = socket.socket()
    connection.sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, RECEIVE_BUFFER_BYTES)
    connection.sock.settimeout(600)
    connection.sock.connect((HOST, server.port))
    headers = server.headers(CHAT) | {"Content-Length": str(length)} | ({"Content-Encoding": "gzip"} if zipped else {})
    connection.request("POST", CHAT, headers=headers)
    return connection


def send(server: Server, body: bytes, zipped: bool = False) -> HTTPConnection:
    connection = begin(server, len(body), zipped)
    connection.send(body)
    return connection
