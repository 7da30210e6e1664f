"""Whatever breaks, work finishes or pauses with the reason, with one result a rollout and totals that add up.

A seed places each fault. EVALHUB_TEST_SEED picks another.
"""

import os
import shutil
import threading
from contextlib import ExitStack, closing
from dataclasses import replace

import pytest
import redis
from celery import Celery

from tests.support.disk import Disk
from tests.support.needs import eventually, need
from tests.support.ordeal import CONCURRENCY, CRITERIA, ROLLOUTS, Ordeal
from tests.support.scripted import add_up, chat, error
from tests.support.services import Postgres, Redis
from tests.support.site import Site

SEED = os.environ.get("EVALHUB_TEST_SEED", "1")


@pytest.fixture
def ordeal(request, site):
    before = site.errors()
    with closing(Ordeal(site, f"{SEED} {request.node.name}")) as ordeal:
        yield ordeal
    assert site.errors() == before


class Everywhere:
    """Each installation goes through these, and then through its own."""

    def test_a_worker_that_is_frozen_past_its_leases_wakes_and_changes_nothing(self, site, ordeal):
        site.staff(0)
        sleeper, model, gate = site.add_worker(lease=3), ordeal.model, ordeal.gate
        is_frozen, first_may_import = threading.Event(), threading.Event()

        def answer(call):
            if is_frozen.is_set():
                model.released.wait()
                return add_up(call)
            is_frozen.wait()
            return "It is 0, and too late."

        model.script = answer
        gate.script = lambda call: (first_may_import if call is gate.calls[0] else gate.released).wait() and "Go on."
        job, run = ordeal.start_import(), ordeal.start_run()
        importer = ordeal.importer(1)
        eventually(lambda: len(model.calls) >= CONCURRENCY)
        with ExitStack() as asleep:
            with closing(site.connect()) as other:
                if site.postgres:  # the worst moment: as it is given the run's lock
                    other.execute(f"BEGIN; SELECT 1 FROM runs_run WHERE id = {run} FOR UPDATE")
                    eventually(lambda: ordeal.sql("SELECT count(*) FROM pg_locks WHERE NOT granted"))
                asleep.enter_context(site.frozen(*{sleeper, importer}))
            late = len(model.calls)
            is_frozen.set()
            ordeal.sql("UPDATE runs_import SET lease_until = 0")  # an import's lease is ten times as long
            name = ordeal.sql("SELECT worker FROM runs_job WHERE worker != ''")
            site.add_worker()
            eventually(lambda: not ordeal.sql(f"SELECT count(*) FROM runs_job WHERE worker = '{name}'"))
            ordeal.sql("UPDATE runs_job SET losses = 0")  # on a slow machine, so short a lease also lapses by itself
            eventually(lambda: len(model.calls) >= late + CONCURRENCY)
            ordeal.importer(2)
            first_may_import.set()
        eventually(lambda: len(model.calls) >= late + 2 * CONCURRENCY)
        model.released.set()
        gate.released.set()
        ordeal.check_import(job)
        ordeal.check_run(run, may_pay_twice=late + CONCURRENCY * CRITERIA)
        site.dismiss(sleeper)

    def test_workers_are_killed_while_generating_grading_and_importing(self, site, ordeal):
        [first] = site.staff(1)
        answered, judged = ordeal.hold_generation(), ordeal.random.randint(1, ROLLOUTS * CRITERIA - 1)
        ordeal.judge.hold_after(judged)
        ordeal.gate.hold_after(0)
        run = ordeal.start_run()
        ordeal.until_held(run, answered)
        answers = f"SELECT count(*) FROM runs_judgeanswer JOIN runs_rollout r ON r.id = rollout_id WHERE run_id = {run}"
        eventually(lambda: ordeal.sql(answers) == min(judged, answered * CRITERIA))
        site.kill(first)

        ordeal.model.released.set()
        site.staff(1)
        job = ordeal.start_import()
        generating = f"SELECT count(*) FROM runs_rollout WHERE run_id = {run} AND status != 'completed'"
        eventually(lambda: not ordeal.sql(generating) and ordeal.sql(answers) == judged < len(ordeal.judge.calls))
        for process in {*site.workers, ordeal.importer(1)}:
            site.kill(process)

        ordeal.judge.released.set()
        ordeal.gate.released.set()
        site.staff(1)
        ordeal.check_run(run)
        ordeal.check_import(job)
        assert len(ordeal.model.calls) == ROLLOUTS + CONCURRENCY

    def test_the_provider_sends_429s_500s_hangs_and_half_a_reply(self, site, ordeal):
        site.staff(1)
        half, soon = chat("It is 0."), {"retry-after-ms": 10}
        failures = [error(429, headers=soon), error(500), error(503, headers=soon), None]
        failures += [replace(half, breaks_off="close"), replace(half, breaks_off="hang")]

        def unreliable(server, calls):
            script, plan = server.script, iter(ordeal.random.sample(failures * 2 + ["ok"] * (calls - 12), calls))

            def answer(call):
                if (planned := next(plan, "ok")) == "ok":
                    return script(call)
                return planned or (server.released.wait() and error(500))

            server.script = answer

        unreliable(ordeal.model, ROLLOUTS)
        unreliable(ordeal.judge, ROLLOUTS * CRITERIA)
        ordeal.check_run(ordeal.start_run(timeout=1, max_retries=20, concurrency=ROLLOUTS))
        assert len(ordeal.model.calls) >= ROLLOUTS + 12

    def test_a_provider_that_sends_only_429s_pauses_the_run_until_it_is_resumed(self, site, ordeal):
        site.staff(1)
        ordeal.model.replies(error(429, "Slow down", {"retry-after-ms": 1}))
        run = ordeal.start_run()
        assert ordeal.until_over("run", run) == "paused"
        assert "rate limited (HTTP 429): Slow down" in site.api(f"runs/{run}/")["reason"]
        ordeal.model.script = add_up
        site.api(f"runs/{run}/resume/", {})
        ordeal.check_run(run)

    def test_a_full_disk_holds_results_back_until_there_is_room(self, site, ordeal):
        if not site.disk.can_fill:
            pytest.skip("needs to mount a tmpfs, or prlimit")
        [worker] = site.staff(1)
        padding = ordeal.random.randbytes(200_000).hex()  # too much for any room that is left inside a file
        ordeal.model.script = lambda call: chat(add_up(call), reasoning_content=padding * is_large.is_set())
        is_large, answered = threading.Event(), ordeal.hold_generation()
        run = ordeal.start_run()
        ordeal.until_held(run, answered)
        is_large.set()
        writers = ([site.postgres.pid], site.postgres.user) if site.postgres else ([worker.pid],)
        before = len(worker.log())
        with site.disk.full(*writers):
            ordeal.model.released.set()
            eventually(lambda: "Results are kept until it is back" in worker.log()[before:])
            assert any(cause in worker.log()[before:] for cause in ("disk", "No space left", "File too large"))
            is_large.clear()
        ordeal.disconnect()
        ordeal.check_run(run)
        assert len(ordeal.model.calls) == ROLLOUTS


class TestEmbedded(Everywhere):
    @pytest.fixture(scope="class")
    @staticmethod
    def site(tmp_path_factory, migrated):
        with closing(Disk()) as disk:
            (home := disk.folder / "home").mkdir()
            shutil.copy(migrated, home)
            with closing(Site(tmp_path_factory.mktemp("embedded"), home, disk)) as site:
                yield site

    def test_two_commands_and_a_server_write_to_one_sqlite_file_at_once(self, site, ordeal):
        site.staff(1)
        ordeal.model.hold_after(0)
        ordeal.gate.hold_after(0)
        commands = [ordeal.start_command() for _ in range(2)]
        runs, job = [ordeal.start_run(), *(run_id() for _, run_id in commands)], ordeal.start_import()
        eventually(lambda: len(ordeal.model.calls) == 3 * CONCURRENCY and ordeal.gate.calls)
        ordeal.model.released.set()
        ordeal.gate.released.set()
        assert [command.wait(90) for command, _ in commands] == [0, 0]
        for run in runs:
            ordeal.check_run(run)
        ordeal.check_import(job)
        assert "locked" not in site.logs()


class TestCelery(Everywhere):
    @pytest.fixture(scope="class")
    @staticmethod
    def site(tmp_path_factory):
        need(Postgres.binaries() and shutil.which("redis-server"), "PostgreSQL's initdb and redis-server")
        folder = tmp_path_factory.mktemp("celery")
        with closing(Disk()) as disk, ExitStack() as stack:
            stack.callback((database := Postgres(disk.folder)).remove)
            stack.callback((broker := Redis(folder)).stop)
            yield stack.enter_context(closing(Site(folder, folder / "home", disk, database, broker)))

    def test_postgresql_crashes_during_a_run_and_an_import(self, site, ordeal):
        [worker] = site.staff(1)
        answered = ordeal.hold_generation()
        ordeal.gate.hold_after(0)
        command, run_id = ordeal.start_command()
        job, before = ordeal.start_import(), len(worker.log())
        ordeal.until_held(run := run_id(), answered)
        importer = ordeal.importer(1)
        ordeal.disconnect()
        site.postgres.stop("immediate")
        try:
            ordeal.model.released.set()
            ordeal.gate.released.set()
            eventually(lambda: "The database failed" in worker.log()[before:] and f"Import {job} " in importer.log())
        finally:
            site.postgres.start()
        assert command.wait(90) == 0
        ordeal.check_run(run)
        ordeal.check_import(job)
        assert len(ordeal.model.calls) == ROLLOUTS

    def test_redis_is_restarted_empty(self, site, ordeal):
        site.staff(1)
        answered = ordeal.hold_generation()
        ordeal.until_held(run := ordeal.start_run(), answered)
        site.redis.stop()
        try:
            ordeal.model.released.set()
            ordeal.check_run(run)
            eventually(lambda: "Connection to broker lost" in site.workers[0].log())
            unannounced = ordeal.start_run()
        finally:
            site.redis.start()
        ordeal.check_run(unannounced)
        assert len(ordeal.model.calls) == 2 * ROLLOUTS

    def test_one_task_is_delivered_again_and_again_to_two_workers(self, site, ordeal):
        site.staff(2)
        answered = ordeal.hold_generation()
        with Celery(broker=site.redis.url, set_as_current=False) as app, redis.from_url(site.redis.url) as broker:
            run = ordeal.start_run()
            for _ in range(3):
                app.send_task("evalhub.drain", task_id="the-same", queue="default", ignore_result=True)
            eventually(lambda: len(ordeal.model.calls) == answered + 2 * CONCURRENCY)
            ordeal.model.released.set()
            eventually(lambda: not broker.llen("default"))
        ordeal.check_run(run)
        assert len(ordeal.model.calls) == ROLLOUTS
