"""A job, the archive that it should lead to, and the check of one run against that."""

import mmap
import random
import shutil
import time

from benchmarks.faults.comparing import content, differences
from benchmarks.faults.forks import apart, require
from benchmarks.faults.material import EVERYWHERE


class Trials:
    def __init__(self, job, folder, seed):
        """Runs it once with no fault."""
        folder.mkdir()
        self.job = job(folder / "inputs", seed)
        self.home, self._start = folder / "home", folder / "start"
        self._acknowledged = mmap.mmap(-1, 1)  # shared with the forks, and safe from a full disk
        apart(self.job.prepare, self._start, random.Random(seed))
        self.reset()
        self._expected = [apart(self._content) if job.steps > 1 else None]
        self.reset()
        self.seconds = 0
        for step in range(job.steps):
            started = time.monotonic()
            apart(self.job.work, self.home, step)
            self.seconds += time.monotonic() - started
            self._expected.append(apart(self._content))
        found = len(self._expected[-1][f"search for {EVERYWHERE}"])
        require(found == job.found, f"{job.__name__} with no fault gave {found} entities, not {job.found}")

    def reset(self, home=None):
        self.home = home or self.home
        shutil.rmtree(self.home, ignore_errors=True)
        shutil.copytree(self._start, self.home)
        self._acknowledged[0] = 0

    def work(self):
        for step in range(self.job.steps):
            self.job.work(self.home, step)
            self._acknowledged[0] = step + 1

    def check(self):
        """Work that was cut short is run again. Acknowledged steps stand; the next is whole or absent."""
        done = self._acknowledged[0]
        if self.job.steps == 1 and not done:
            self.job.work(self.home)
            done = 1
        held = self._content()
        require(held in self._expected[done : done + 2], differences(self._expected[done], held))
        self.job.inspect(self.home)

    def _content(self):
        return content(self.home, self.job.varying)
