import os
import time

from verify.host.executor import LocalExecutor


def test_slow_work_moves_to_other_processes_and_keeps_its_order():
    def work(n):
        time.sleep(0.6 if n == 0 else 0)
        return n, os.getpid()

    numbers, processes = zip(*LocalExecutor(2).map(work, range(20)), strict=True)
    assert numbers == tuple(range(20))
    assert processes[0] == os.getpid() != processes[-1]


def test_tasks_are_taken_only_as_needed():
    tasks = iter(range(100))
    assert next(LocalExecutor().map(str, tasks)) == "0"
    assert next(tasks) < 10
