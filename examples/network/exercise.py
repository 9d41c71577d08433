"""A network with one hidden layer. Each rule that a case tests is stated in source.ipynb."""

import numpy as np

from ex8_staff.exercise.definition import Exercise

exercise = Exercise("network", "A small neural network", gives=["spirals.py"])

# Examples, inputs, hidden units and classes. Sizes that all differ show up a wrong transpose by its shape, and sizes
# that are all alike show that a right shape is not enough.
SIZES = [(2, 1, 3, 2), (1, 2, 4, 3), (3, 3, 3, 3), (20, 4, 5, 3)]


def some_params(random, n_in, n_hidden, n_out):
    """No bias is 0, so that none can be left out."""
    shapes = {"W1": (n_in, n_hidden), "b1": n_hidden, "W2": (n_hidden, n_out), "b2": n_out}
    return {name: some_numbers(random, shape) for name, shape in shapes.items()}


def some_numbers(random, shape):
    """Short enough to read in feedback, and never 0."""
    return random.randint(10, 100, shape) * random.choice([-1, 1], shape) / 100


def seeded(random):
    return np.random.default_rng(random.randint(10**6))


@exercise.function(returns="params")
def init_params(n_in, n_hidden, n_out, rng):
    W1 = rng.normal(size=(n_in, n_hidden)) / np.sqrt(n_in)
    W2 = rng.normal(size=(n_hidden, n_out)) / np.sqrt(n_hidden)
    return {"W1": W1, "b1": np.zeros(n_hidden), "W2": W2, "b2": np.zeros(n_out)}


init_params.part(1, "Starting weights", 15, hint="Draw all of `W1` from `rng`, then all of `W2`, and nothing else.")


@init_params.cases
def layers(random):
    for n_in, n_hidden, n_out in [(2, 3, 2), (1, 2, 3), (5, 8, 4)]:
        yield {"n_in": n_in, "n_hidden": n_hidden, "n_out": n_out, "rng": seeded(random)}


@exercise.function(returns=["P", "cache"])
def forward(params, X):
    H = np.tanh(X @ params["W1"] + params["b1"])
    Z = H @ params["W2"] + params["b2"]
    E = np.exp(Z - Z.max(axis=1, keepdims=True))
    P = E / E.sum(axis=1, keepdims=True)
    return P, {"X": X, "H": H, "P": P}


forward.part(2, "Forward pass", 25, hint="Each row of `P` is one example, so the largest and the sum go along a row.")


@forward.cases
def batches(random):
    for m, n_in, n_hidden, n_out in SIZES:
        yield {"params": some_params(random, n_in, n_hidden, n_out), "X": some_numbers(random, (m, n_in))}
    # One example's scores are near 1000 and the other's near -1000, so only each row's own largest will do.
    steep = {"W1": np.array([[9.0]]), "b1": np.zeros(1), "W2": np.array([[1000.0, 999]]), "b2": np.zeros(2)}
    yield {"params": steep, "X": np.array([[1.0], [-1]])}


@exercise.function(returns="grads")
def backward(params, cache, y):
    X, H, P = cache["X"], cache["H"], cache["P"]
    dZ = (P - np.eye(P.shape[1])[y]) / len(y)
    dA = dZ @ params["W2"].T * (1 - H**2)
    return {"W1": X.T @ dA, "b1": dA.sum(axis=0), "W2": H.T @ dZ, "b2": dZ.sum(axis=0)}


backward.part(3, "Backward pass", 30, hint="Work from the output to the input, and get `W2` and `b2` right first.")


@backward.cases
def labelled_batches(random):
    for m, n_in, n_hidden, n_out in SIZES:
        params = some_params(random, n_in, n_hidden, n_out)
        _, cache = forward(params, some_numbers(random, (m, n_in)))
        yield {"params": params, "cache": cache, "y": np.arange(m) ** 2 % n_out}  # of 3 classes, the last is absent


@backward.mistake("The gradient passes through tanh as if its slope were 1.", hint="Its slope is `1 - H**2`.")
def no_slope(params, cache, y):
    dZ = (cache["P"] - np.eye(cache["P"].shape[1])[y]) / len(y)
    dA = dZ @ params["W2"].T
    return backward(params, cache, y) | {"W1": cache["X"].T @ dA, "b1": dA.sum(axis=0)}


@exercise.function(changes="params")
def step(params, grads, rate):
    for name in params:
        params[name] -= rate * grads[name]


step.part(4, "One step", 10, hint="Assign to `params[name]`. Assigning to `params` itself changes nothing outside.")


@step.cases
def steps(random):
    for rate, sizes in [(0.5, (1, 2, 2)), (0.03, (3, 3, 3))]:
        grads = dict(reversed(some_params(random, *sizes).items()))  # so that they must be paired by name
        yield {"params": some_params(random, *sizes), "grads": grads, "rate": rate}


class Network:
    def __init__(self, n_in, n_hidden, n_out, rng):
        self.params = init_params(n_in, n_hidden, n_out, rng)

    def fit(self, X, y, steps, rate):
        for _ in range(steps):
            _, cache = forward(self.params, X)
            step(self.params, backward(self.params, cache, y), rate)
        return self

    def predict(self, X):
        P, _ = forward(self.params, X)
        return P.argmax(axis=1)


@exercise.usage(Network, returns=["params", "classes"])
def fit_twice_then_predict(X, y, steps, rate, X_new, rng):
    network = Network(2, 4, 3, rng)
    network.fit(X, y, steps, rate)
    classes = network.fit(X, y, steps, rate).predict(X_new)
    return network.params, classes


fit_twice_then_predict.part(5, "The network", 20, hint="It calls your four functions, so make those pass first.")


@fit_twice_then_predict.cases
def trainings(random):
    for m, steps, rate in [(3, 1, 0.5), (12, 4, 0.2)]:
        training = {"X": some_numbers(random, (m, 2)), "y": np.arange(m) % 3, "steps": steps, "rate": rate}
        yield training | {"X_new": some_numbers(random, (m + 2, 2)), "rng": seeded(random)}
