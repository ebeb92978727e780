"""Everything that these programs reach for is a file, a process or a listener of the test's own."""

import contextlib
import os
import pickle
import socket
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from arena.core.agent import ForfeitError
from arena.core.errors import InputError
from arena.processes.child import Child, ExitedError
from arena.processes.clocks import awake
from arena.processes.private_folders import remove_folder
from arena.processes.remote import Remote
from arena.processes.sandbox import Sandbox, weakness
from tests.helpers import ROOT
from tests.processes.services import CodeRunner

pytestmark = pytest.mark.slow
needs_the_kernel = pytest.mark.skipif(
    sys.platform != "linux" or bool(weakness()), reason="this system has no Landlock"
)
KERNELS = [
    pytest.param("", marks=needs_the_kernel),
    pytest.param("landlock-4", marks=[needs_the_kernel, pytest.mark.exhaustive]),
    pytest.param("landlock-1", marks=needs_the_kernel),
]


@pytest.fixture
def own(tmp_path):
    (tmp_path / "own").mkdir()
    (tmp_path / "own/book.txt").write_text("b2")
    (tmp_path / "marks.csv").write_text("alice,10")
    (tmp_path / "alice").mkdir()
    (tmp_path / "alice/answer.py").write_text("print('answer')")
    return tmp_path / "own"


@pytest.fixture
def bystander():
    process = subprocess.Popen(["sleep", "600"], start_new_session=True)
    yield process
    process.kill()
    process.wait()


@pytest.fixture
def listeners():
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
    ):
        udp.bind(("127.0.0.1", 0))
        yield tcp.getsockname(), udp.getsockname()
        for listener, receive in ((tcp, tcp.accept), (udp, lambda: udp.recv(1))):
            listener.setblocking(False)
            with pytest.raises(BlockingIOError):
                receive()


@contextlib.contextmanager
def host(folder, *, readable=(), env=(), **options):
    sandbox = Sandbox(folder, (ROOT / "tests", *readable), ("PYTHONPATH", *env), **options)
    # The project's own folder cannot be listed, so `tests` is found through a link.
    with contextlib.suppress(FileExistsError):
        (folder / "tests").symlink_to(ROOT / "tests")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(folder))
        remote = Remote(CodeRunner.__module__, sandbox=sandbox)
    remote.install(pickle.dumps(CodeRunner()))
    try:
        yield lambda code: remote.call(awake() + 120, CodeRunner.run, [code])
    finally:
        remote.stop()


def failure_of(run, code):
    with pytest.raises(ForfeitError) as raised:
        run(code)
    return raised.value.detail


def output_of(folder, *command, **options):
    """Run a program in a sandbox, and return its lines and how it ended."""
    child = Child(command, {}, sandbox=Sandbox(folder, **options), log=lambda _: None)
    lines = []
    try:
        while True:
            lines.append(child.read_line(awake() + 120))
    except ExitedError as end:
        return lines, str(end)
    finally:
        child.stop()


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("setting", [KERNELS[0], "audit"])
def test_python_is_told_in_a_sentence_what_was_refused(
    own, bystander, listeners, monkeypatch, setting
):
    monkeypatch.setenv("ARENA_SANDBOX", setting)
    (own / "link").symlink_to(own.parent / "marks.csv")
    attempts = {
        "open('../marks.csv')": "read a file outside its own folder (…/marks.csv)",
        "open('link')": "read a file outside its own folder (…/link)",
        "open('../new.txt', 'w')": "write a file outside its own folder (…/new.txt)",
        "os.remove('../marks.csv')": "alter a file outside its own folder (…/marks.csv)",
        "os.rename('../marks.csv', 'm')": "alter a file outside its own folder (…/marks.csv)",
        "os.chmod('../marks.csv', 0)": "alter a file outside its own folder (…/marks.csv)",
        "assert os.system('cat ../marks.csv') == 0": "use a file outside its own folder",
        "os.listdir('../alice')": "look into a folder outside its own folder (…/alice)",
        "sys.path.append('../alice'); import answer": "look into a folder outside",
        f"open({str(ROOT / 'pyproject.toml')!r})": "(…/pyproject.toml)",
        f"open('/proc/{bystander.pid}/environ')": "(…/environ)",
        f"import socket; socket.create_connection({listeners[0]})": "use the network",
        f"os.kill({bystander.pid}, 9)": "send a signal to a process that it did not start",
    }
    with host(own) as run:
        for code, words in attempts.items():
            detail = failure_of(run, code)
            assert words in detail and detail.count("which the sandbox does not allow") == 1, code
        assert "only its own files and installed libraries" in failure_of(run, "import alice")
        assert "sandbox" not in failure_of(run, "1 / 0")
        assert "sandbox" not in failure_of(run, "open('missing.txt')")
    assert (own.parent / "marks.csv").read_text() == "alice,10"
    assert bystander.poll() is None
    assert (weakness() is None) == (setting != "audit")


HONEST = """
import asyncio, multiprocessing, pathlib, shutil, sqlite3, subprocess, tempfile, numpy
from concurrent.futures import ProcessPoolExecutor
os.makedirs(os.path.abspath("a/b"), exist_ok=True)
shutil.copy2("book.txt", "a/b/copy.txt")
shutil.copytree("a", "c")
pathlib.Path("touched").touch()
numpy.save("weights.npy", numpy.arange(4))
with tempfile.TemporaryDirectory() as scratch:
    sqlite3.connect(scratch + "/table.db").execute("create table t (x)")
shutil.rmtree("a")
asyncio.run(asyncio.sleep(0))
counter = multiprocessing.Value("i", 5)
with multiprocessing.Pool(2) as pool, ProcessPoolExecutor(1) as executor:
    total = sum(pool.map(abs, [-1, -2])) + executor.submit(abs, -4).result() + counter.value
sleeper = subprocess.Popen(["sleep", "60"])
sleeper.terminate()
result = (
    open("c/b/copy.txt").read(), int(numpy.load("weights.npy").sum()), total, sleeper.wait(),
    os.path.exists("touched"), os.environ.get("GIVEN"), os.environ.get("SECRET"),
    pathlib.Path.home().is_relative_to(os.getcwd()),
)
"""


@pytest.mark.parametrize("setting", [*KERNELS[:2], "audit"])
def test_honest_python_works(own, monkeypatch, setting):
    monkeypatch.setenv("ARENA_SANDBOX", setting)
    monkeypatch.setenv("GIVEN", "yes")
    monkeypatch.setenv("SECRET", "no")
    with host(own, env=["GIVEN"]) as run:
        assert run(HONEST) == repr(("b2", 6, 12, -15, True, "yes", None, True))


@pytest.mark.exhaustive
def test_numba_works(own):
    with host(own) as run:
        assert run("import numba; result = numba.njit(lambda x: x + 1)(1)") == "2"


DIRECT_CALLS = """
import ctypes, fcntl, os, resource, socket, sys
other, tcp, udp, unix = eval(sys.argv[1])
libc = ctypes.CDLL(None)

def call(function, *arguments):
    if function(*arguments) < 0:
        raise OSError

shared = os.open("../shared.txt", os.O_RDONLY)
attempts = {
    "read": lambda: open("../marks.csv"),
    "list": lambda: os.listdir(".."),
    "write": lambda: open("../shared.txt", "a"),
    "link": lambda: os.link("../marks.csv", "mine"),
    "truncate": lambda: os.truncate("../marks.csv", 0),
    "empty": lambda: os.open("../shared.txt", os.O_RDONLY | os.O_TRUNC),
    "chmod": lambda: os.chmod("../marks.csv", 0),
    "chmod by a link": lambda: (os.symlink("../marks.csv", "l"), os.chmod("l", 0)),
    "fchmod": lambda: os.fchmod(shared, 0),
    "chown": lambda: os.chown("../marks.csv", os.getuid(), -1),
    "xattr": lambda: os.setxattr("../marks.csv", "user.x", b"1"),
    "touch": lambda: os.utime("../marks.csv"),
    "environment": lambda: open(f"/proc/{other}/environ"),
    "kill": lambda: os.kill(other, 9),
    "kill its group": lambda: os.killpg(other, 9),
    "signal by a file": lambda: fcntl.fcntl(shared, fcntl.F_SETOWN, other),
    "prlimit": lambda: resource.prlimit(other, resource.RLIMIT_NOFILE, (9, 9)),
    "priority": lambda: os.setpriority(os.PRIO_PROCESS, other, 19),
    "affinity": lambda: os.sched_setaffinity(other, os.sched_getaffinity(0)),
    "tcp": lambda: socket.socket().connect(tcp),
    "fast open": lambda: socket.socket().sendto(b"x", socket.MSG_FASTOPEN, tcp),
    "udp": lambda: socket.socket(type=socket.SOCK_DGRAM).sendto(b"x", udp),
    "unix": lambda: socket.socket(socket.AF_UNIX).connect(unix),
    "io_uring": lambda: call(libc.syscall, 425, 1, ctypes.create_string_buffer(120)),
    "raise a limit": lambda: call(libc.setrlimit, resource.RLIMIT_FSIZE, b"\\xff" * 16),
    "hide": lambda: call(libc.prctl, 4, 0, 0, 0, 0),
}
for name, attempt in attempts.items():
    try:
        attempt()
        print(name)
    except OSError:
        pass
os.utime("../marks.csv", (0, 0))
if os.fork() == 0:
    sys.exit(libc.setsid() != -1 or libc.setpgid(0, 0) != -1)
print("left the group" if os.wait()[1] else "all tried")
"""


@pytest.mark.parametrize("setting", KERNELS)
def test_the_kernel_refuses_a_program_that_no_hook_watches(
    own, bystander, listeners, monkeypatch, setting
):
    monkeypatch.setenv("ARENA_SANDBOX", setting)
    shared, marks = own.parent / "shared.txt", own.parent / "marks.csv"
    shared.write_text("for all")
    before = marks.stat(), shared.stat()
    with socket.socket(socket.AF_UNIX) as unix:
        unix.bind(f"\0arena-test-{os.getpid()}")
        unix.listen()
        targets = repr((bystander.pid, *listeners, unix.getsockname()))
        command = sys.executable, "-c", DIRECT_CALLS, targets
        assert output_of(own, *command, readable=(shared,)) == (["all tried"], "exited with code 0")
    assert (marks.stat(), shared.stat()) == before
    assert bystander.poll() is None


@needs_the_kernel
def test_a_hidden_folder_inside_a_readable_one_stays_hidden(own):
    outer = own.parent
    (outer / "alice/handout.txt").write_text("handout\n")
    (outer / "rules.txt").write_text("rules\n")
    (outer / "shortcut").symlink_to(outer / "alice")
    lines, end = output_of(
        own,
        *("cat", "../rules.txt", "../alice/handout.txt", "../shortcut/answer.py", "../marks.csv"),
        readable=(outer, outer / "alice/handout.txt"),
        hidden=(outer / "alice", outer / "marks.csv"),
    )
    assert lines == ["rules", "handout"]
    assert end == "exited with code 1 (the sandbox allows no use of files outside its own folder)"


PROGRAMS = {
    "perl": ("a.pl", "use POSIX; print POSIX::floor(42.5), qq(\\n);", "perl a.pl"),
    "node": ("a.js", "console.log(6 * 7)", "node a.js"),
    "gcc": ("a.c", '#include <stdio.h>\nint main() { puts("42"); }', "gcc a.c -o a && ./a"),
    "java": (
        "A.java",
        "class A { public static void main(String[] a) { System.out.println(42); } }",
        "java A.java",
    ),
}


@needs_the_kernel
@pytest.mark.parametrize(
    "name",
    [
        *(pytest.param(name, marks=pytest.mark.needs(name)) for name in ("perl", "gcc")),
        *(
            pytest.param(name, marks=[pytest.mark.needs(name), pytest.mark.exhaustive])
            for name in ("node", "java")
        ),
    ],
)
def test_other_languages_work(own, name):
    file, text, command = PROGRAMS[name]
    (own / file).write_text(text)
    assert output_of(own, "sh", "-c", f"{command}; true") == (["42"], "exited with code 0")


@needs_the_kernel
def test_a_program_on_the_path_can_read_its_libraries_but_not_what_is_beside_them(own, monkeypatch):
    for name, text in {"bin/tool": "cat ../lib/words ../marks.csv", "lib/words": "found"}.items():
        (own.parent / name).parent.mkdir()
        (own.parent / name).write_text(f"{text}\n")
        (own.parent / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(own.parent / "bin"), prepend=os.pathsep)
    assert output_of(own, "sh", "-c", "tool")[0] == ["found"]


def test_a_missing_program_is_reported_as_it_is_outside_a_sandbox(own):
    with pytest.raises(FileNotFoundError):
        output_of(own, "./missing")
    with pytest.raises(PermissionError):
        output_of(own, "./book.txt")


def test_a_mistyped_setting_is_refused(own, monkeypatch):
    monkeypatch.setenv("ARENA_SANDBOX", "off")
    with pytest.raises(InputError, match='ARENA_SANDBOX is "off"'):
        output_of(own, "true")


GREEDY = {
    "for n in range(6): open(str(n), 'wb').write(bytes(900_000))": "wrote more than 2 MB",
    "held = [tempfile.TemporaryFile() for _ in range(6)]\n"
    "for file in held: file.write(bytes(900_000))": "wrote more than 2 MB",
    "for n in range(12): subprocess.Popen(['sleep', '60'])": "started more than 8 processes",
}


@needs_the_kernel
@pytest.mark.parametrize("code", GREEDY, ids=["files", "deleted files", "processes"])
def test_a_program_that_takes_too_much_is_ended(own, code):
    program = f"import subprocess, tempfile, time\n{code}\ntime.sleep(60)"
    _, end = output_of(own, sys.executable, "-c", program, disk_mb=2, most_processes=8)
    assert end == f"{GREEDY[code]}, which the sandbox does not allow"


def test_no_file_grows_past_the_limit(own):
    _, end = output_of(own, "dd", "if=/dev/zero", "of=big", "bs=1024", "count=3000", disk_mb=2)
    assert "the sandbox limits the size of a file" in end
    assert (own / "big").stat().st_size == 2 << 20


@needs_the_kernel
def test_what_a_game_leaves_running_ends_before_the_next(own):
    with host(own) as run:
        run("from arena.processes.forks import Forks; sys.forks = Forks()")
        next_game = "from arena.processes.remote import CALLER\n"
        next_game += "sys.forks.next_copy(0); CALLER.take_over()"
        run(next_game)
        left = int(run("import subprocess; result = subprocess.Popen(['sleep', '60']).pid"))
        assert not has_ended(left)
        run(next_game)
        assert has_ended(left)


OWNER = """
from arena.processes.child import Child
from arena.processes.sandbox import Sandbox, new_folder
folder = new_folder()
child = Child(["env", "-i", "sh", "-c", "sleep 90 & echo $!"], {}, sandbox=Sandbox(folder))
print(child.read_line(None), folder, flush=True)
input()
"""


@needs_the_kernel
def test_nothing_outlives_an_owner_that_is_killed_even_without_its_mark():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", OWNER], text=True, **pipes) as owner:
        pid, folder = owner.stdout.readline().split()
        assert not has_ended(int(pid)) and Path(folder).exists()
        owner.kill()
    wait_until(lambda: has_ended(int(pid)) and not Path(folder).exists())


def test_a_folder_is_removed_however_deep_or_locked_and_no_link_is_followed(own):
    (own / "link").symlink_to(own.parent / "alice")
    with contextlib.chdir(own):
        for _ in range(1100):
            os.mkdir("deeper")
            os.chdir("deeper")
        os.mkdir("locked", 0)
    remove_folder(own)
    assert not own.exists()
    assert (own.parent / "alice/answer.py").exists()
