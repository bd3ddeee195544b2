"""Job objects, with which Windows can end a program's whole tree, also those whose parent has exited."""

from __future__ import annotations

import ctypes
import subprocess
import sys
import weakref

assert sys.platform == "win32"

CREATE_SUSPENDED = 0x4
_BREAKAWAY_OK = 0x800
_EXTENDED_LIMIT_INFORMATION = 9
_kernel = ctypes.WinDLL("kernel32")
_kernel.CreateJobObjectW.restype = ctypes.c_void_p
_jobs: dict[int, ctypes.c_void_p] = {}


class _Limits(ctypes.Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION, of which we set only the flags."""

    _fields_ = (
        ("times", ctypes.c_int64 * 2),
        ("flags", ctypes.c_uint32),
        ("working_set", ctypes.c_size_t * 2),
        ("process_count", ctypes.c_uint32),
        ("affinity", ctypes.c_size_t),
        ("priorities", ctypes.c_uint32 * 2),
        ("io_counters", ctypes.c_uint64 * 6),
        ("memory", ctypes.c_size_t * 4),
    )


def enclose(process: subprocess.Popen[bytes]) -> None:
    """Put a process that was created suspended into a job of its own, and let it run."""
    handle = ctypes.c_void_p(vars(process)["_handle"])
    job = ctypes.c_void_p(_kernel.CreateJobObjectW(None, None))
    limits = _Limits(flags=_BREAKAWAY_OK)  # or a program that asks to leave the job would fail to start
    _kernel.SetInformationJobObject(
        job, _EXTENDED_LIMIT_INFORMATION, ctypes.byref(limits), ctypes.sizeof(limits)
    )
    if _kernel.AssignProcessToJobObject(job, handle):
        _jobs[process.pid] = job
    weakref.finalize(process, _close, process.pid, job)
    ctypes.WinDLL("ntdll").NtResumeProcess(handle)


def end(leader: int) -> bool:
    """End the job of the process `leader`. Returns whether it had one."""
    return leader in _jobs and bool(_kernel.TerminateJobObject(_jobs[leader], 1))


def _close(leader: int, job: ctypes.c_void_p) -> None:
    _jobs.pop(leader, None)
    _kernel.CloseHandle(job)
