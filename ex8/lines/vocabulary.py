"""What edits may draw on besides the student's own names: the kinds of value in the cases, and their texts."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ex8.judging.key import Key
from ex8.values.tables import Table
from ex8.values.whole import plain

MAX_TEXTS = 12
MAX_ITEMS = 20  # of a container that are looked at


@dataclass
class Vocabulary:
    kinds: set[str] = field(default_factory=set)  # as in libraries.LEFT_OUT
    texts: list[str] = field(default_factory=list)  # the names of columns, and keys

    @staticmethod
    def of(key: Key) -> "Vocabulary":
        vocabulary = Vocabulary()
        case = key.ordinary[-1]
        for value in (*map(plain, case.inputs.values()), *case.results):
            vocabulary._note(value)
        vocabulary.texts = list(dict.fromkeys(vocabulary.texts))[:MAX_TEXTS]
        return vocabulary

    def _note(self, value: Any) -> None:
        if isinstance(value, Table):
            self.kinds.add("tables")
            self.texts += [heading for heading in value.headings.all() if isinstance(heading, str)]
        elif isinstance(value, np.ndarray):
            self.kinds |= {"arrays", "numbers"}
        elif isinstance(value, (int, float)):
            self.kinds.add("numbers")
        elif isinstance(value, str):
            self.kinds.add("text")
        elif isinstance(value, (dict, list, tuple, set)):
            self.kinds.add("containers")
            if isinstance(value, dict):
                self.texts += [key for key in value if isinstance(key, str)][:MAX_TEXTS]
            items = list(value.items() if isinstance(value, dict) else value)
            for item in items[:MAX_ITEMS]:
                self._note(item)
