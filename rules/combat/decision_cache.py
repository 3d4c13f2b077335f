"""A cache of decisions that is exact, because it records which values each decision read.

A decision has a key, and may also read values that are not in the key through `DecisionCache.observe`. The cache keeps
a radix tree of observations for each key, and a lookup repeats them. A decision that never asked about a unit's losses
is therefore reused whatever they are.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from itertools import islice
from typing import Any

MAX_CACHED_RESULTS = 20_000  # the cache is emptied at this size, which bounds a long forecast's memory

type Query[State, Answer] = Callable[[State, Any], Answer]


@dataclass(slots=True)
class _Node[State]:
    observations: tuple[tuple[tuple[Query[State, Any], Hashable], Hashable], ...]  # ((query, argument), answer)
    result: Any  # valid if every observation has the same answer again
    children: dict[Hashable, _Node[State]]  # by the (depth, answer) of the first observation that differs


class DecisionCache[State]:
    def __init__(self) -> None:
        self._roots: dict[Hashable, _Node[State]] = {}
        self._result_count = 0
        self._tokens: dict[Hashable, object] = {}
        # The answers that the decision in progress has read, in order. None if no result is going to be stored.
        self._observations: dict[tuple[Query[State, Any], Hashable], Any] | None = None

    def intern_value(self, value: Hashable) -> object:
        """Return a token that is equal only for equal values, and is much faster to hash than `value`."""
        return self._tokens.get(value) or self._tokens.setdefault(value, object())

    def get_or_compute[Result](
        self, state: State, key: Hashable, compute: Callable[[State, Any], Result], argument: object
    ) -> Result:
        """Return `compute(state, argument)`, or an earlier result with the same `key` and observations.

        `compute` must be deterministic, and must not call this method.
        """
        result: Result
        nodes, depth = self._roots, 0
        while node := nodes.get(key):
            for (query, query_argument), stored_answer in node.observations:
                depth += 1
                if (answer := query(state, query_argument)) != stored_answer:
                    nodes, key = node.children, (depth, answer)
                    break
            else:
                result = node.result
                return result
        self._observations = {}
        result = compute(state, argument)
        self._store_result(nodes, key, depth, result)
        return result

    def observe[Answer](self, state: State, query: Query[State, Answer], argument: Hashable) -> Answer:
        """Return `query(state, argument)`, and make the decision in progress depend on that answer."""
        if (observations := self._observations) is None:
            return query(state, argument)
        answer: Answer | None = observations.get((query, argument))
        if answer is None:
            answer = observations[query, argument] = query(state, argument)
        return answer

    def skip_result(self) -> None:
        """Do not store the decision in progress, because it reads a value that it does not observe."""
        self._observations = None

    def _store_result(self, nodes: dict[Hashable, _Node[State]], key: Hashable, depth: int, result: object) -> None:
        """Add `result` to `nodes`, with the observations that follow the `depth` that lead to `key`."""
        observations, self._observations = self._observations, None
        if observations is None:
            return
        nodes[key] = _Node(tuple(islice(observations.items(), depth, None)), result, {})
        self._result_count += 1
        if self._result_count > MAX_CACHED_RESULTS:
            self._roots, self._tokens, self._result_count = {}, {}, 0
