"""Writing and reading a key file."""

import numpy as np

from ex8.judging.key import Case, Edge, Key, Mistake, Term
from ex8.judging.keyfile import ExerciseKey, from_text, to_text
from ex8.parts import Part, Task

# As release 2.0.0 writes it. Handouts and nbgrader courses hold such files.
RELEASED = (
    '{"name":"week1","keys":[{"task":{"name":"double","arguments":["x"],"outputs":["y"],"parts":[{"number":1,'
    '"title":"Doubling","points":5,"function":"double","outputs":[0],"hint":"","deeper":""}]},"cases":[{"inputs":'
    '{"x":{"dtype":"<f8","shape":[2],"array":[1.0,3.0]}},"expected":[[2.0,6.0]],"parts":[1],"edge":null,"facts":null,'
    '"traits":["x is positive"]},{"inputs":{"x":1e-20},"expected":[2e-20],"parts":[1],"edge":{"when":"x is tiny",'
    '"hint":""},"facts":null,"traits":[]}],"mistakes":[{"name":"squares","outputs":[[[1.0,9.0]]],"cause":"It squares.",'
    '"hint":"","deeper":"","unattempted":false,"gives_facts":false}],"terms":[{"label":"x","outputs":[[[1.0,3.0]]],'
    '"stray":true}],"hooks":{"show":"hook = max"},"hints":{},"stub":["returny"],"milestones":[[[8.0,0.0,40.0]]],'
    '"pure":[]}],"fetch_data":null,"supplied":["utils.py"],"written":[{"name":"q1","title":"Why","points":2,'
    '"heading":"why","given":[],"later":[]}]}'
)
TASK = Task("double", ("x",), ("y",), (Part(1, "Doubling", 5, "double", (0,)),))


def written_and_read(key):
    text = to_text(ExerciseKey("week1", {"double": key}), source_of=str)
    return from_text(text).keys["double"]


def test_a_released_key_file_loads_whole():
    exercise = from_text(RELEASED)
    key = exercise.keys["double"]
    ordinary, tiny = key.cases
    assert list(exercise.marked) == [1, "q1"]
    assert key.task == TASK
    assert ordinary.inputs["x"].tolist() == [1, 3]
    assert key.traits(ordinary) == ["x is positive"]
    assert tiny.edge == Edge("x is tiny")
    assert tiny.expected == (2e-20,)
    assert key.outputs_of(key.mistakes[0])(0)[0].tolist() == [1, 9]
    assert key.terms[0].stray
    assert key.hooks["show"] is max
    assert key.is_given("    return y  # the stub's")


def test_arguments_and_outputs_that_are_not_finite_survive():
    x = np.array([np.nan, np.inf, -np.inf, 0.1])
    case = Case(0, {"x": x}, (np.array([0.2]),), (1,))
    mistake = Mistake("nan", lambda case: (np.array([np.nan]),), "It gives NaN.")
    term = Term("x", lambda case: (np.array([0.1]),))
    key = written_and_read(Key(TASK, [case], [mistake], [term]))
    np.testing.assert_array_equal(key.cases[0].inputs["x"], x)
    assert np.isnan(key.outputs_of(key.mistakes[0])(0)[0]).all()
    assert key.outputs_of(key.terms[0])(0)[0].tolist() == [0.1]
