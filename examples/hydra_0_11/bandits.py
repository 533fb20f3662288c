import math
import random

import hydra


class RunningMean:
    def __init__(self, start):
        self.value, self.count = start, 1

    def add(self, reward):
        self.count += 1
        self.value += (reward - self.value) / self.count


class Agent:
    def __init__(self, arms, estimator, seed):
        self.estimates = [hydra.utils.instantiate(estimator) for _ in range(arms)]
        self.random = random.Random(seed)


class EpsilonGreedy(Agent):
    def __init__(self, arms, epsilon, estimator, seed):
        super().__init__(arms, estimator, seed)
        self.epsilon = epsilon

    def choose(self):
        if self.random.random() < self.epsilon:
            return int(self.random.random() * len(self.estimates))
        return max(range(len(self.estimates)), key=lambda arm: self.estimates[arm].value)


class Softmax(Agent):
    def __init__(self, arms, temperature, estimator, seed):
        super().__init__(arms, estimator, seed)
        self.temperature = temperature

    def choose(self):
        weights = [math.exp(each.value / self.temperature) for each in self.estimates]
        return self.random.choices(range(len(weights)), weights)[0]
