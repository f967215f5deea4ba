"""What `check` reports, what it leaves out, and what it refuses."""

import logging
import os
import pty
import random
import secrets
import subprocess
import sys
import time
import uuid
from datetime import datetime, timezone
from pathlib import Path

import pytest

import deckwatch
from deckwatch.testing import check
from tests.check.apps import APPS, body, config, definition, scenario_of, status
from tests.check.operators import CASES, CREATE, DELETE, Case

ROOT = Path(__file__).parents[2]


def arguments(set_up, scenario=CREATE, **options):
    return Case(set_up, scenario, None, options).arguments(fixed=True)


def only_reports(rig):
    rig.reconcile(lambda app, ctx: ctx.status({"text": app["spec"]["text"]}))


async def test_a_finding_tells_its_story_and_its_replay_repeats_it(logs):
    buggy = CASES["two_creates_under_one_test"].arguments(fixed=False)
    report = await check(**buggy)
    [finding] = report.findings
    assert finding.message == (
        "after a crash that followed `create configmaps default/main`, "
        "secrets default/main is missing"
    )
    assert [it.strip() for it in finding.trace.splitlines()] == [
        "0. The operator starts",
        "1. The user: create apps.example.org default/main",
        "create configmaps default/main",
        "! The operator crashes, and starts again",
    ]
    assert finding.count > 1
    with pytest.raises(AssertionError, match=f"(?s)^1 finding in .*replay: {finding.replay}"):
        report.raise_if_any()
    assert logs(logging.INFO) == ""

    again = await check(**buggy, replay="1 refuse create secrets default/main")
    assert [it.kind for it in again.findings] == ["diverged"]
    assert "a fault that `check` caused" in logs(logging.ERROR)
    [same] = (await check(**buggy, replay=finding.replay)).findings
    assert (same.message, same.trace) == (finding.message, finding.trace)
    with pytest.raises(deckwatch.InvalidError, match=r"`replay`.*no such fault"):
        await check(**buggy, replay="7 restart")


async def test_what_is_made_up_anew_in_each_run_is_no_finding():
    def set_up(rig):
        logins = rig.owned("secrets")

        @rig.reconcile
        async def reconcile(app, ctx):
            if not (found := logins.list()):
                data = {"password": secrets.token_hex(), "side": random.choice("ab")}
                found = [await ctx.create(body("Secret", uuid.uuid4().hex, stringData=data))]
            [login] = found
            rig.outside[app.uid] = {"login": login.name, "at": time.time()}
            made = login["metadata"]["creationTimestamp"]
            seen = {"name": login.name, "version": login.resource_version, "uid": login.uid}
            await ctx.status({"login": seen, "note": f"made at {made}"})
            if not status(app, "since"):
                now = datetime.now(timezone.utc)
                await ctx.status({"since": now.strftime("%H%M%S"), "epoch": int(now.timestamp())})

        @rig.controller.finalize("example.org/forget")
        async def forget(app, ctx):
            rig.outside.pop(app.uid, None)

    (await check(**arguments(set_up, outside=dict))).raise_if_any()


async def test_phases_that_wait_are_followed_and_a_timers_count_is_no_finding():
    def set_up(rig):
        @rig.reconcile
        async def reconcile(app, ctx):
            if not status(app, "started"):
                await ctx.status({"started": True})
                raise deckwatch.Retry("warming up", after=600)
            await ctx.status({"done": True})
            rig.outside["done"] = rig.outside.get("done") or not status(app, "done")

        @rig.controller.every(60)
        async def count(app, ctx):
            rig.outside["ticks"] = rig.outside.get("ticks", 0) + 1

    replay = "1 lose-reply patch status of apps.example.org default/main #2"
    [finding] = (await check(**arguments(set_up, outside=dict), replay=replay)).findings
    assert finding.message.endswith("was lost, outside.done is false, but should be true")


async def test_a_scenario_that_moves_the_clock_finds_nothing_due_early():
    async def scenario(fake, user):
        await CREATE(fake, user)
        assert status(fake.objects(APPS)[0], "ripe") is None
        await fake.advance(300)
        assert status(fake.objects(APPS)[0], "ripe")

    def set_up(rig):
        due = set()

        @rig.reconcile
        async def reconcile(app, ctx):
            if app.uid in due:
                await ctx.status({"ripe": True})
            due.add(app.uid)
            return deckwatch.Requeue(after=200)

    report = await check(**arguments(set_up, scenario))
    report.raise_if_any()
    assert report.runs > 8


async def test_a_scenario_with_loads_and_assertions_still_has_states_missed():
    async def scenario(fake, user):
        for tags in ({"a": "1"}, {}):
            app = {"metadata": {"name": "main"}, "spec": {"tags": tags}}
            await fake.load({"apiVersion": "example.org/v1", "kind": "App"} | app)
            await fake.settle()
            assert await user.resource("configmaps").get("main")

    buggy = CASES["removed_label_stays"].arguments(fixed=False) | {"scenario": scenario}
    [finding] = (await check(**buggy, replay="1-2 down")).findings
    assert "metadata.labels.a of configmaps default/main is unset" in finding.message


async def test_a_watch_that_no_controller_waits_for_is_slow_after_a_restart():
    def set_up(rig):
        maps = rig.cluster.watch("configmaps")
        known = {}
        maps.on_event(lambda event: known.update({event.key: True}))

        @rig.reconcile
        async def reconcile(app, ctx):
            rig.outside["saw_none"] = rig.outside.get("saw_none") or not known

    given = arguments(set_up, outside=dict) | {"load": [definition(), config("settings")]}
    [finding] = (await check(**given, replay="1 restart slow configmaps")).findings
    assert "outside.saw_none is true" in finding.message


@pytest.mark.parametrize(
    ("name", "replay", "ignored"),
    [
        ("child_has_no_owner", "no fault", ["leftover"]),
        ("child_has_no_owner", "no fault", ["configmaps:"]),
        ("error_is_swallowed", "1 refuse apply configmaps default/main", ["diverged"]),
        ("password_kept_in_memory", "1 restart", ["secrets:data"]),
        ("remembers_a_primary_by_name", f"1 recreate {APPS} default/main", ["status.greeted"]),
        ("clean_up_that_must_see_an_event", "2 down", ["outside.main"]),
    ],
)
async def test_a_kind_or_a_path_can_be_ignored(name, replay, ignored):
    buggy = CASES[name].arguments(fixed=False)
    (await check(**buggy, replay=replay, ignore=ignored)).raise_if_any()


async def test_a_path_that_only_starts_alike_is_not_ignored():
    buggy = CASES["remembers_a_primary_by_name"].arguments(fixed=False)
    replay = f"1 recreate {APPS} default/main"
    report = await check(**buggy, replay=replay, ignore=["status.greet", "secrets:status"])
    assert len(report.findings) == 1


async def test_a_finalizer_that_never_goes_is_left_over():
    def set_up(rig):
        rig.controller.finalize("example.org/wait")(lambda app, ctx: deckwatch.Requeue(after=5))

    [finding] = (await check(**arguments(set_up, DELETE), replay="no fault")).findings
    assert finding.message.endswith("is deleted, but keeps the finalizer example.org/wait")


async def test_an_operator_that_keeps_undoing_itself_never_comes_to_rest():
    def set_up(rig):
        @rig.reconcile
        async def reconcile(app, ctx):
            await rig.cluster.resource(APPS).patch(
                "main", {"spec": {"size": 1 - app["spec"]["size"]}}
            )

    [finding] = (await check(**arguments(set_up))).findings
    assert finding.kind == "restless"


async def test_a_budget_that_runs_out_is_reported():
    report = await check(**arguments(only_reports), time_budget=0)
    assert report.untried > 5
    assert f"the time budget ran out with {report.untried} faults untried" in str(report)


async def test_what_a_scenario_raises_is_a_finding_with_its_traceback_in_the_log(logs):
    async def scenario(fake, user):
        raise KeyError("typo")

    [finding] = (await check(**arguments(only_reports, scenario))).findings
    assert (finding.kind, finding.replay) == ("scenario", "no fault")
    assert "KeyError: 'typo'" in finding.message
    assert 'raise KeyError("typo")' in logs(logging.ERROR)


async def test_a_scenario_that_differs_from_run_to_run_is_refused():
    patches = []

    async def scenario(fake, user):
        patches.append({"size": len(patches) % 2 + 2})
        await scenario_of({}, *patches)(fake, user)

    with pytest.raises(deckwatch.InvalidError, match="other steps in each run"):
        await check(**arguments(only_reports, scenario))


async def test_an_outside_that_is_not_like_json_is_refused():
    with pytest.raises(deckwatch.InvalidError, match="cannot compare `outside` as JSON"):
        await check(**arguments(only_reports, outside=object))


def test_a_terminal_shows_progress_and_no_descriptor_is_kept():
    program = """if True:
        import asyncio, gc, os
        from tests.check.test_check import arguments, check, only_reports
        async def main():
            await check(**arguments(only_reports), replay="no fault")
            gc.disable()
            before = len(os.listdir("/proc/self/fd"))
            report = await check(**arguments(only_reports))
            assert len(os.listdir("/proc/self/fd")) - before < 14 < report.runs
        asyncio.run(main())
    """
    ours, theirs = pty.openpty()
    ended = subprocess.run([sys.executable, "-c", program], stderr=theirs, cwd=ROOT, timeout=60)
    shown = os.read(ours, 1 << 16).decode()
    os.close(theirs)
    os.close(ours)
    assert ended.returncode == 0, shown
    assert "check: 1 of " in shown


async def test_numbers_that_go_to_the_first_comer_are_no_finding():
    def set_up(rig):
        @rig.reconcile
        async def reconcile(app, ctx):
            if app.uid not in rig.outside:
                rig.outside[app.uid] = rig.outside["last"] = rig.outside.get("last", 0) + 1
            await ctx.status({"number": rig.outside[app.uid]})

        @rig.controller.finalize("example.org/free")
        async def free(app, ctx):
            rig.outside.pop(app.uid, None)

    async def scenario(fake, user, outside):
        for name in "ba":
            await user.resource(APPS).create({"metadata": {"name": name}, "spec": {}})

    for replay in ("1-2 down", f"1 recreate {APPS} default/b"):
        (await check(**arguments(set_up, scenario, outside=dict), replay=replay)).raise_if_any()


async def test_a_replace_brings_along_nothing_that_an_operator_who_was_down_would_have_written():
    def set_up(rig):
        @rig.reconcile
        async def reconcile(app, ctx):
            if "done" not in app["metadata"].get("annotations", {}):
                await ctx.status({"registered": True})
                await ctx.patch({"metadata": {"annotations": {"done": "yes"}}})

    async def scenario(fake, user):
        await CREATE(fake, user)
        await user.resource(APPS).modify("main", lambda app: app["spec"].update(text="two"))

    (await check(**arguments(set_up, scenario), replay="1-2 down")).raise_if_any()


async def test_children_that_a_refused_spec_leaves_as_they_were_are_no_finding():
    def set_up(rig):
        rig.owned("configmaps")

        @rig.reconcile
        async def reconcile(app, ctx):
            if app["spec"]["size"] == 0:
                raise deckwatch.Permanent("Empty", "the size is 0")
            await ctx.apply(config(app.name, text=app["spec"]["text"]))

    (await check(**arguments(set_up, scenario_of({}, {"size": 0})))).raise_if_any()


def test_a_line_that_a_check_kept_quiet_is_logged_afterwards():
    program = """if True:
        import asyncio, deckwatch
        from deckwatch.testing import FakeCluster
        from tests.check.test_check import arguments, check, definition, CREATE
        def set_up(rig):
            rig.reconcile(lambda app, ctx: deckwatch.Permanent("Odd", "never"))
        async def main():
            await check(**arguments(set_up), time_budget=0)
            async with FakeCluster() as fake:
                await fake.load(definition())
                async with fake.running(arguments(set_up)["operate"]):
                    await CREATE(fake, fake.connect())
                await asyncio.sleep(0.2)
        asyncio.run(main())
    """
    ended = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, cwd=ROOT, timeout=60
    )
    assert ended.stderr.decode().count("gives up until something changes") == 1
