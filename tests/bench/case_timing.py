"""Times one case, a tuple of (setup, action, teardown), through simcord."""

from statistics import median
from time import perf_counter

REPEAT_COUNT = 21


class ResponseTimeRecorder(list):
    """Replaces simcord's request log, and records when the interaction's response was last sent or edited."""

    responded_at = 0.0

    def append(self, request):
        if request.path.endswith("/callback") or (request.method == "PATCH" and "/webhooks/" in request.path):
            self.responded_at = perf_counter()


async def time_case(harness, setup, action, teardown, repeat_count=REPEAT_COUNT):
    """Return the median seconds until the response is sent, and until the bot is idle."""
    recorder = harness.env.backend.http_requests = ResponseTimeRecorder()
    times = []
    for _ in range(repeat_count + 1):
        prepared = await setup() if setup else None
        started = perf_counter()
        await action(prepared)
        times.append((recorder.responded_at - started, perf_counter() - started))
        if teardown:
            await teardown()
        clear_simulator_history(harness)
    return [median(samples) for samples in zip(*times[1:], strict=True)]


def clear_simulator_history(harness):
    """Clear simcord's transcript and unpinned messages, which would slow it down."""
    backend = harness.env.backend
    backend.transcript.clear()
    messages = backend.messages[harness.channel.id]
    for message in [candidate for candidate in messages.values() if not candidate.pinned]:
        del messages[message.id]
