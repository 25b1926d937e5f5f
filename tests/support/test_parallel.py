import os
import pty
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from ae_cli.support import parallel
from ae_cli.support.errors import InputError, Place
from ae_cli.variants import drawing

from helpers.common import AE, GIVEN, PROBLEMS

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="other systems use one core")


def test_results_come_in_order_from_other_processes():
    found = list(parallel.on_every_core(lambda item: (item * item, os.getpid()), iter(range(50))))
    assert [square for square, _ in found] == [item * item for item in range(50)]
    assert os.getpid() not in {process for _, process in found}


def test_the_first_error_is_raised_with_its_place():
    def work(item):
        if item >= 7:
            raise InputError("bad", Place("p.yaml", item), "mend it")
        return item

    with pytest.raises(InputError, match=r"p\.yaml:7: bad; mend it"):
        list(parallel.on_every_core(work, iter(range(20))))


def test_the_work_of_a_killed_worker_is_done_again():
    parent = os.getpid()

    def work(item):
        if item == 3 and os.getpid() != parent:
            os.kill(os.getpid(), signal.SIGKILL)
        return item * item

    assert list(parallel.on_every_core(work, iter(range(30)))) == [item * item for item in range(30)]


def test_a_class_is_the_same_on_one_core_and_on_several(ae, write, monkeypatch):
    """Few draws are possible here, so students who are drawn at once often want the same one."""
    write(GIVEN + "  learning_rate: 0.1\nfind: ['descent[1].D']\nvary: {learning_rate: {from: 1%, to: 60%, step: 1%}}")
    folders = []
    for count in (1, 3):
        monkeypatch.setattr(drawing, "cores", lambda count=count: count)
        assert ae("variants", "p.yaml", "-n", 40, "--seed", 1, "-o", f"c{count}").status == 0
        folders.append({path.name: path.read_bytes() for path in Path(f"c{count}").iterdir()})
    assert folders[0] == folders[1]
    assert len(folders[0]) == 40


def test_ctrl_c_stops_every_process_and_writes_nothing():
    command = [*AE, "variants", PROBLEMS / "i12-b01.yaml", "-n", "5000", "--seed", "1", "-o", "class"]
    screen, terminal = pty.openpty()
    process = subprocess.Popen(command, stderr=terminal, start_new_session=True)
    assert b"variants" in os.read(screen, 1000)
    os.killpg(process.pid, signal.SIGINT)
    assert process.wait() == 130
    os.write(terminal, b"end")
    assert b"Traceback" not in os.read(screen, 10_000)
    assert not Path("class").exists()
    time.sleep(0.1)
    with pytest.raises(ProcessLookupError):
        os.killpg(process.pid, 0)
