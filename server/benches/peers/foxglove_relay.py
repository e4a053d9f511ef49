"""Relays each UDP datagram to the viewers of a Foxglove server, without parsing it."""

import socket

import foxglove

channel = foxglove.Channel("/bench", message_encoding="json")
server = foxglove.start_server()
receiver = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
receiver.bind(("127.0.0.1", 0))
print(f"udp://127.0.0.1:{receiver.getsockname()[1]}", flush=True)
while True:
    channel.log(receiver.recv(65536))
