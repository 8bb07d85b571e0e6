"""Time `demur serve` on loopback, against the library on the same cores in the same run.

Usage: python benchmarks/serving.py MODEL MESSAGES_FILE
"""

import asyncio
import json
import random
import re
import subprocess
import sys
import time
from collections import Counter
from itertools import cycle, islice
from statistics import median

import psutil

from demur import IntentClassifier, read_examples

CONNECTIONS, SECONDS, PAIRS, SOAK_REQUESTS, OVERLOAD = 32, 8, 300, 50_000, 5


class Connection:
    """A bare HTTP client, since a full one would take a good part of the cores."""

    @classmethod
    async def open(cls, port):
        connection = cls()
        connection.reader, connection.writer = await asyncio.open_connection("127.0.0.1", port)
        return connection

    async def ask(self, text):
        body = json.dumps({"text": text}).encode()
        head = (
            f"POST /v1/predict HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n"
        )
        self.writer.write(head.encode() + body)
        reply = await self.reader.readuntil(b"\r\n\r\n")
        await self.reader.readexactly(int(re.search(rb"content-length: (\d+)", reply)[1]))
        return int(reply.split()[1])


async def saturate(port, texts):
    """Send all texts over many connections. Give the rate, and the count of each status."""
    statuses, started = Counter(), time.perf_counter()

    async def client():
        connection = await Connection.open(port)
        for text in texts:
            statuses.update([await connection.ask(text)])
        connection.writer.close()

    await asyncio.gather(*(client() for _ in range(CONNECTIONS)))
    return statuses.total() / (time.perf_counter() - started), dict(statuses)


async def flood(port, texts, rate):
    """Send at a fixed rate, whatever comes back."""
    idle, statuses, waits, tasks = [], Counter(), [], []

    async def send(text):
        connection, started = (
            idle.pop() if idle else await Connection.open(port),
            time.perf_counter(),
        )
        statuses.update([await connection.ask(text)])
        waits.append(time.perf_counter() - started)
        idle.append(connection)

    started = time.perf_counter()
    for number, text in enumerate(for_seconds(texts, SECONDS / 2)):
        await asyncio.sleep(max(0, started + number / rate - time.perf_counter()))
        tasks.append(asyncio.create_task(send(text)))
    await asyncio.gather(*tasks)
    return len(tasks) / (SECONDS / 2), dict(statuses), max(waits)


async def latencies(port, model, texts):
    """Give the median milliseconds of the library and of the server, which take turns."""
    connection, library, server = await Connection.open(port), [], []
    for start in range(0, PAIRS, 20):
        for text in texts[start : start + 20]:
            started = time.perf_counter()
            model.decide(text)
            library.append(time.perf_counter() - started)
        # The numeric libraries' idle threads spin for a moment, and would slow the other side.
        await asyncio.sleep(0.2)
        for text in texts[start : start + 20]:
            started = time.perf_counter()
            assert await connection.ask(text) == 200
            server.append(time.perf_counter() - started)
        await asyncio.sleep(0.2)
    return 1000 * median(library), 1000 * median(server)


def for_seconds(texts, seconds):
    deadline = time.perf_counter() + seconds
    for text in cycle(texts):
        if time.perf_counter() > deadline:
            return
        yield text


async def measure(port, server, model, texts):
    await asyncio.sleep(1)
    await saturate(port, iter(texts[:100]))
    library, served = await latencies(port, model, texts)
    print(f"One client: {served:.2f} ms, the library {library:.2f} ms, {served - library:+.2f} ms")
    own = sum(bool(model.decide(text)) for text in for_seconds(texts, SECONDS)) / SECONDS
    rate, statuses = await saturate(port, for_seconds(texts, SECONDS))
    print(f"{CONNECTIONS} connections: {rate:.0f}/s, the library {own:.0f}/s, ", end="")
    print(f"ratio {rate / own:.2f}, statuses {statuses}")
    sent, statuses, longest = await flood(port, texts, OVERLOAD * rate)
    print(f"At {sent / rate:.1f} times that: statuses {statuses}, longest wait {longest:.1f} s")
    after, statuses = await saturate(port, for_seconds(texts, SECONDS / 2))
    print(f"Right after: {after / rate:.2f} of the rate before, statuses {statuses}")
    # Pairs of words keep the run short, and nearly all differ.
    words = sorted({word for text in texts for word in text.lower().split() if word.isalpha()})
    pairs = (f"{first} {second}" for first in cycle(words) for second in words)
    for done in range(10_000, SOAK_REQUESTS + 1, 10_000):
        _, statuses = await saturate(port, islice(pairs, 10_000))
        print(f"After {done:,}: {server.memory_info().rss / 1e6:.1f} MB, {statuses}", flush=True)


def main(folder, messages):
    texts = read_examples(messages).texts
    random.Random(0).shuffle(texts)
    model, command = IntentClassifier.load(folder), [sys.executable, "-m", "demur", "serve", folder]
    with psutil.Popen([*command, "--port", "0"], stderr=subprocess.PIPE, text=True) as server:
        try:
            port = int(server.stderr.readline().rpartition(":")[2])
            asyncio.run(measure(port, server, model, texts))
        finally:
            server.terminate()


if __name__ == "__main__":
    main(*sys.argv[1:])
