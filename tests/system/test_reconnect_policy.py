"""Tests of the reconnect backoff and the login limit, in simulated time."""

import random

import pytest

from bot.cli.supervisor import MAX_DISCONNECTS, STABLE_SESSION_SECONDS, ReconnectPolicy

DAY_SECONDS = 86_400


def test_backoff_doubles_to_five_minutes_and_resets_after_a_stable_session():
    policy = ReconnectPolicy(5)
    assert [policy.record_failure(0, 1) for _ in range(8)] == [5, 10, 20, 40, 80, 160, 300, 300]
    assert policy.record_failure(0, STABLE_SESSION_SECONDS) == 5


def test_only_rapid_disconnects_of_one_shard_abandon_the_client():
    policy = ReconnectPolicy(5)
    assert all(policy.record_disconnect(0, now) for now in range(0, 600, 30))
    assert all(policy.record_disconnect(shard_id, 1_000) for shard_id in range(1, 20))
    assert [policy.record_disconnect(0, 2_000) for _ in range(MAX_DISCONNECTS)] == [True] * 4 + [False]


@pytest.mark.parametrize("max_session_seconds", [1, 30, 200, 700])
def test_logins_stay_below_half_the_daily_limit_if_every_disconnect_costs_one(max_session_seconds):
    policy, generator = ReconnectPolicy(0.01), random.Random(max_session_seconds)
    now = started_at = login_count = 0
    while now < DAY_SECONDS:
        policy.record_login(now)
        login_count += 1
        now += generator.uniform(0, max_session_seconds)
        if not policy.record_disconnect(0, now):
            now = started_at = now + policy.record_failure(started_at, now)
    assert 200 < login_count <= 480
