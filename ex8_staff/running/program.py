"""What the sandbox runs: sets Python up to look like a student's kernel, and serves one request in each child."""

import io
import json
import os
import random
import sys
from functools import partial
from io import BufferedIOBase
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from ex8.calling import timelimit
from ex8.calling.answers import inputs_from_json
from ex8.parts import Part, Task
from ex8_staff.local_names import module_names_in
from ex8_staff.model.work import Cell
from ex8_staff.running import imports, jupyter, older_numpy
from ex8_staff.running.child import Calls, Session
from ex8_staff.running.messages import Briefing, Errand, Job, NeedsSlowModules, Outcome, Reply
from ex8_staff.running.plan import Handout
from ex8_staff.running.searching import Search
from ex8_staff.running.statements import blocks
from ex8_staff.sandbox.wire import Startup, decoded, encoded, send_to_parent

REHEARSALS = 10
REHEARSAL_CODE = "import numpy as np\ndef f(A):\n    return np.sum(A @ A.T), np.linspace(0, 1, 3) + A.mean(0)"


class NotebookProgram:
    """A sandbox.worker.Program."""

    def __init__(self, startup: Startup) -> None:
        self._has_slow_modules = startup.has_slow_modules
        self._is_lean = startup.walls is not None and not startup.has_slow_modules
        self._handout = Handout([], {})
        self._given_modules: set[str] = set()
        self._calls: dict[str, Calls] = {}  # by task

        self._request_types: Any = Job | Search
        for errand in Errand.__subclasses__():  # those of the modules that the Startup names
            self._request_types |= errand

        np.random.seed(0)  # so that regrading repeats itself
        timelimit.process_is_disposable = True
        jupyter.install()
        older_numpy.install()
        imports.load_files_as_at_home()
        if self._has_slow_modules:
            imports.load_newer_syntax()

    def warm_up(self) -> None:
        if self._has_slow_modules:
            imports.load_slow_modules()
        self._rehearse()

    def read_briefing(self, briefing: str) -> None:
        told: Briefing = decoded(briefing, Briefing)
        self._handout = Handout(told.tasks, told.given_cells)
        self._given_modules = module_names_in(Path.cwd())

    def read_inputs(self, inputs: str) -> None:
        self._calls = {}
        for function, calls in json.loads(inputs).items():
            cases = [inputs_from_json(case) for case in calls["cases"]]
            self._calls[function] = Calls(cases, calls["order"], calls["limits"])

    def serve(self, requests: BufferedIOBase, replies: BufferedIOBase) -> None:
        imports.make_way_for_the_handout(self._given_modules)
        if self._is_lean:
            sys.meta_path.insert(0, imports.SlowImportAlarm(partial(_ask_for_slow_modules, replies)))
        self._answer(requests, replies, self._handout, self._calls)

    def _answer(
        self, requests: BufferedIOBase, replies: BufferedIOBase, handout: Handout, calls: dict[str, Calls]
    ) -> None:
        random.seed(0)  # here, because a fork reseeds it
        request = decoded(requests.readline(), self._request_types)
        if isinstance(request, Job):
            imports.move_in(request.modules)
            if request.swaps_star_import:
                older_numpy.swap_star_import()
            Session(request, handout, calls, requests, replies).run()
        else:
            imports.move_in({})  # a key's hooks, and the student's code, may import the handout's modules
            found = msgspec.json.encode(request.carry_out())
            send_to_parent(replies, Outcome(msgspec.Raw(found)))

    def _rehearse(self) -> None:
        """Python sets much up on first use. Doing that once, before forking, spares every child."""
        part = Part(1, "", 1, "f", outputs=(0, 1))
        handout = Handout([Task("f", ("A",), ("a", "b"), (part,))], {})
        calls = {"f": Calls(cases=[{"A": np.ones((1, 1))}] * 10, order=[], limits=[10] * 10)}
        job = Job([Cell("cell 1", REHEARSAL_CODE)], modules={}, parts=[1], case_seconds=10, cell_seconds=10)
        requests = encoded(job) + encoded(Reply([], []))

        path_before = list(sys.path)
        names_before = dict(vars(jupyter.MAIN))
        for _ in range(REHEARSALS):  # Python speeds a function up only once it has run several times
            self._answer(io.BytesIO(requests), io.BytesIO(), handout, calls)
            blocks.cache_clear()  # so that the next round compiles the cell again, as a child will
        sys.path[:] = path_before
        vars(jupyter.MAIN).clear()
        vars(jupyter.MAIN).update(names_before)


def _ask_for_slow_modules(replies: BufferedIOBase) -> None:
    send_to_parent(replies, NeedsSlowModules())
    os._exit(0)
