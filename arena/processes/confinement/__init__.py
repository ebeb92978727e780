"""Enforces a `Sandbox` on a process and on all that it starts.

    Arena's process                               the sandboxed process
    `policy`: what is allowed ──────────────────▶ `entering` applies it, once and for good:
                                                    `linux` or `macos`: the kernel refuses
    `Supervisor` watches  the disk and counts       `python_checks`: Python refuses, and says why
    processes; `referred_calls` answers ◀──────── the few system calls that the kernel cannot judge

`refusals` has the sentences in which all this is told to the program's author.
"""
