"""evalhub-port: the sandbox's end of a forwarded port, for Python from 3.6. forwarding.py describes the frames."""

import os
import select
import socket
import struct
import sys
from typing import Any

READY, OPEN, DATA, END, CLOSE, ACK = range(6)
HEADER = struct.Struct("!BII")


class Connection:
    def __init__(self, number: int, client: socket.socket, window: int) -> None:
        self.number, self.client, self.credit = number, client, window
        self.is_reading = True
        self.frames: Any = []

    def fileno(self) -> int:
        return self.client.fileno()


def send(kind: int, number: int, data: bytes = b"") -> None:
    sys.stdout.buffer.write(HEADER.pack(kind, number, len(data)) + data)
    sys.stdout.buffer.flush()


def read(connection: Connection, size: int) -> None:
    try:
        data = connection.client.recv(size)
    except OSError:
        connection.is_reading = False
        send(CLOSE, connection.number)
    else:
        connection.is_reading = bool(data)
        connection.credit -= 1
        send(DATA if data else END, connection.number, data)


def write(connection: Connection, connections: Any) -> None:
    kind, data = connection.frames.pop(0)
    try:
        if kind == CLOSE:
            connections.pop(connection.number).client.close()
        elif kind == END:
            connection.client.shutdown(socket.SHUT_WR)
        else:
            rest = data[connection.client.send(data, socket.MSG_DONTWAIT) :]
            if rest:
                connection.frames.insert(0, (kind, rest))
            else:
                send(ACK, connection.number)
    except BlockingIOError:
        connection.frames.insert(0, (kind, data))
    except OSError:
        send(CLOSE, connection.number)


def main(port: int, max_connections: int, window: int, size: int) -> None:
    listener = socket.socket()
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    listener.bind(("127.0.0.1", port))
    listener.listen(1024)
    send(READY, listener.getsockname()[1])
    connections: Any = {}
    received, count = b"", 0
    while True:
        sources: Any = [0, listener] if len(connections) < max_connections else [0]
        sources += [each for each in connections.values() if each.is_reading and each.credit]
        readable, writable, _ = select.select(sources, [each for each in connections.values() if each.frames], [])
        for source in readable:
            if isinstance(source, Connection):
                read(source, size)
            elif source is listener:
                count += 1
                connections[count] = Connection(count, listener.accept()[0], window)
                connections[count].client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                send(OPEN, count)
            else:
                data = os.read(0, 4 * size)
                if not data:
                    return
                received += data
        for connection in writable:
            write(connection, connections)
        while len(received) >= HEADER.size:
            kind, number, length = HEADER.unpack_from(received)
            if len(received) < HEADER.size + length:
                break
            data, received = received[HEADER.size : HEADER.size + length], received[HEADER.size + length :]
            if kind == ACK:
                connections[number].credit += 1
            else:
                connections[number].frames.append((kind, data))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
