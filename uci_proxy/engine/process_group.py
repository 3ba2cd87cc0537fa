"""Make the system end an engine when we end, even if we are killed.

Closing the engine's input is not enough: GNU Chess, for one, keeps running.
"""

import subprocess
import sys
from pathlib import Path

if sys.platform == "win32":
    import ctypes
    from ctypes import wintypes

    _kernel = ctypes.WinDLL("kernel32", use_last_error=True)
    _kernel.CreateJobObjectW.restype = wintypes.HANDLE
    _kernel.OpenProcess.restype = wintypes.HANDLE
    _EXTENDED_LIMIT_INFORMATION = 9
    _KILL_ON_JOB_CLOSE = 0x2000
    _SET_QUOTA_AND_TERMINATE = 0x0101

    class _JobLimits(ctypes.Structure):
        """JOBOBJECT_EXTENDED_LIMIT_INFORMATION, with only the flags named."""

        _fields_ = (
            ("times", ctypes.c_int64 * 2),
            ("flags", wintypes.DWORD),
            ("working_set", ctypes.c_size_t * 2),
            ("processes", wintypes.DWORD),
            ("affinity", ctypes.c_size_t),
            ("classes", wintypes.DWORD * 2),
            ("io", ctypes.c_uint64 * 6),
            ("memory", ctypes.c_size_t * 4),
        )

    class ProcessGroup:
        """A job object, which Windows empties when its last handle closes."""

        def __init__(self, command: list[str], folder: Path, output: int) -> None:
            self.process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=output,
                cwd=folder,
                creationflags=subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP,
            )
            self._job = wintypes.HANDLE(_kernel.CreateJobObjectW(None, None))
            limits = _JobLimits(flags=_KILL_ON_JOB_CLOSE)
            _kernel.SetInformationJobObject(
                self._job, _EXTENDED_LIMIT_INFORMATION, ctypes.byref(limits), ctypes.sizeof(limits)
            )
            opened = _kernel.OpenProcess(_SET_QUOTA_AND_TERMINATE, False, self.process.pid)
            _kernel.AssignProcessToJobObject(self._job, wintypes.HANDLE(opened))
            _kernel.CloseHandle(wintypes.HANDLE(opened))

        def kill(self) -> None:
            job, self._job = self._job, wintypes.HANDLE()
            if job:
                _kernel.CloseHandle(job)
            self.process.kill()

else:

    class ProcessGroup:
        """A process group, whose leader kills it as soon as our end of its input closes."""

        def __init__(self, command: list[str], folder: Path, output: int) -> None:
            self._guard = subprocess.Popen(
                ["/bin/sh", "-c", "read _; kill -s KILL 0"],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                process_group=0,
            )
            try:
                self.process = subprocess.Popen(
                    command,
                    stdin=subprocess.PIPE,
                    stdout=output,
                    cwd=folder,
                    process_group=self._guard.pid,
                )
            except OSError:
                self._guard.communicate()
                raise

        def kill(self) -> None:
            assert self._guard.stdin
            self._guard.stdin.close()
            self.process.kill()
            self._guard.wait()
