"""An adapter for python-osc: ose-verify grade --all -- python3 python_osc.py"""

import sys
from datetime import datetime
from types import SimpleNamespace

from pythonosc import dispatcher, osc_bundle, osc_bundle_builder, osc_message, osc_message_builder, osc_tcp_server, slip, tcp_client

SECONDS_1900_TO_1970 = 2208988800
REFUSALS = (osc_message.ParseError, osc_bundle.ParseError, osc_message_builder.BuildError, osc_bundle_builder.BuildError, slip.ProtocolError)


def value_tokens(value):
    match value:
        case None: return ["N"]
        case bool(): return ["T" if value else "F"]
        case int() | float(): return [f"n:{value!r}"]  # Python does not keep the tag.
        case str(): return ["s:" + value.encode().hex()]
        case bytes(): return ["b:" + value.hex()]
        case list(): return ["[", *(token for item in value for token in value_tokens(item)), "]"]
        case (datetime() as date, fraction):
            return [f"t:{int((date - datetime(1900, 1, 1)).total_seconds()):08x}{fraction:08x}"]
        case _: return ["m:" + bytes(value).hex()]


def packet_tokens(packet):
    if isinstance(packet, osc_message.OscMessage):
        return ["a:" + packet.address.encode().hex(), *value_tokens(packet.params)[1:-1]]
    time = round((packet.timestamp + SECONDS_1900_TO_1970) * 2**32) if packet.timestamp else 1
    return [f"{{:{time:016x}", *(token for element in packet for token in packet_tokens(element)), "}"]


def decode(data):
    if osc_bundle.OscBundle.dgram_is_bundle(data):
        return "ok " + " ".join(packet_tokens(osc_bundle.OscBundle(data)))
    if osc_message.OscMessage.dgram_is_message(data):
        return "ok " + " ".join(packet_tokens(osc_message.OscMessage(data)))
    return "reject neither a bundle nor a message"


def text(digits):
    return bytes.fromhex(digits).decode()


VALUES = {"i": int, "h": int, "f": float, "d": float, "s": text, "b": bytes.fromhex,
          "r": lambda digits: int(digits, 16), "m": lambda digits: tuple(bytes.fromhex(digits))}


def take_values(tokens):
    """Takes the arguments off the front of `tokens`, and returns their values and their tags."""
    values, tags = [], []
    while tokens and tokens[0][0] not in "a{}":
        tag, _, value = tokens.pop(0).partition(":")
        if tag == "]":
            break
        value, tag = take_values(tokens) if tag == "[" else (VALUES.get(tag, str)(value), tag)
        values.append(value)
        tags.append(tag)
    return values, tags


def take_packet(tokens):
    tag, _, value = tokens.pop(0).partition(":")
    if tag == "a":
        builder = osc_message_builder.OscMessageBuilder(text(value))
        for value, tag in zip(*take_values(tokens)):
            builder.add_arg(value, tag)
        return builder.build()
    time = int(value, 16)
    builder = osc_bundle_builder.OscBundleBuilder(0 if time == 1 else time / 2**32 - SECONDS_1900_TO_1970)
    while tokens[0] != "}":
        builder.add_content(take_packet(tokens))
    tokens.pop(0)
    return builder.build()


def matches(pattern, address):
    methods = dispatcher.Dispatcher()
    methods.map(text(address), print)
    return f"ok {len(list(methods.handlers_for_address(text(pattern))))}"


def frame(framing, digits):
    """Has the TCP client send to a socket that only keeps the bytes."""
    sent = bytearray()
    client = SimpleNamespace(mode="1.1" if framing == "slip" else "1.0", socket=SimpleNamespace(sendall=sent.extend))
    tcp_client.TCPClient.send(client, SimpleNamespace(dgram=bytes.fromhex(digits)))
    return "ok " + sent.hex()


def unframe(framing, *words):
    """Has the TCP server's handler read from a socket that gives just these reads."""
    reads, packets = [bytes.fromhex(word) for word in words], []

    def recv(most):
        first = reads.pop(0) if reads else b""
        reads[:0] = [first[most:]] if first[most:] else []
        return first[:most]

    keeper = SimpleNamespace(call_handlers_for_packet=lambda packet, sender: packets.append(packet.hex()) or [])
    handler = osc_tcp_server._TCPHandler1_1 if framing == "slip" else osc_tcp_server._TCPHandler1_0
    handler(SimpleNamespace(recv=recv), None, SimpleNamespace(dispatcher=keeper))
    return "ok " + " ".join(packets)


JOBS = {"decode": lambda digits="": decode(bytes.fromhex(digits)), "encode": lambda *words: "ok " + take_packet(list(words)).dgram.hex(),
        "match": matches, "frame": frame, "unframe": unframe}

for line in sys.stdin:
    job, *words = line.split()
    try:
        answer = JOBS[job](*words)
    except REFUSALS as error:
        answer = f"reject {error!r}"
    except Exception as error:  # The builder refuses a tag that it lacks with a ValueError.
        answer = f"{'unsupported' if job == 'encode' and type(error) is ValueError else 'panic'} {error!r}"
    print(answer, flush=True)
