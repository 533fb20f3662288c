"""Two small classifiers of points in the plane, trained by gradient descent."""

import math
import random

Point = tuple[float, float]


def _sigmoid(value: float) -> float:
    return (1 + math.tanh(value / 2)) / 2


def _dot(weights: list[float], inputs: list[float]) -> float:
    return sum(weight * value for weight, value in zip(weights, inputs, strict=True))


def _step(weights: list[float], inputs: list[float], size: float) -> None:
    weights[:] = [weight - size * value for weight, value in zip(weights, inputs, strict=True)]


class Linear:
    def __init__(self, lr: float) -> None:
        self.lr, self.weights = lr, [[0.0] * 3]

    def predict(self, point: Point) -> float:
        return _sigmoid(_dot(self.weights[0], [*point, 1]))

    def learn(self, point: Point, label: int) -> None:
        _step(self.weights[0], [*point, 1], self.lr * (self.predict(point) - label))


class Mlp:
    def __init__(self, hidden: int, lr: float, seed: int) -> None:
        draw = random.Random(seed).gauss
        self.lr = lr
        self.weights = [[draw(0, 1) for _ in range(size)] for size in [3] * hidden + [hidden + 1]]

    def _hidden(self, point: Point) -> list[float]:
        return [*(math.tanh(_dot(unit, [*point, 1])) for unit in self.weights[:-1]), 1]

    def predict(self, point: Point) -> float:
        return _sigmoid(_dot(self.weights[-1], self._hidden(point)))

    def learn(self, point: Point, label: int) -> None:
        hidden, size = self._hidden(point), self.lr * (self.predict(point) - label)
        *units, output = self.weights
        for unit, weight, value in zip(units, output, hidden, strict=False):
            _step(unit, [*point, 1], size * weight * (1 - value**2))
        _step(output, hidden, size)
