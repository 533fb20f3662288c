"""Train a classifier on two half moons, and score it on each validation split.

python examples/train.py 'model.validation_ds.splits=[clean,shifted]'
python examples/train.py --multirun model=mlp,linear
"""

import json
import math
import random
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any

import hydra
from omegaconf import DictConfig

import cfgkit

SPLITS = {"clean": (0.1, 0.0), "noisy": (0.3, 0.0), "shifted": (0.1, 0.4)}  # noise, and shift


def moons(split: str, samples: int, seed: str) -> list[tuple[tuple[float, float], int]]:
    if split not in SPLITS:
        raise SystemExit(f"There is no split {split!r}. Use {', '.join(SPLITS)}.")
    (noise, shift), source = SPLITS[split], random.Random(seed)
    data = []
    for label in (index % 2 for index in range(samples)):
        angle, side = source.uniform(0, math.pi), 1 - 2 * label
        x, y = side * (math.cos(angle) - 0.5), side * (math.sin(angle) - 0.25)
        data.append(((source.gauss(x + shift, noise), source.gauss(y, noise)), label))
    return data


def accuracy(network: Any, data: list[Any]) -> float:
    return sum(round(network.predict(point)) == label for point, label in data) / len(data)


@hydra.main(
    config_path="../conf", config_name="config", **cfgkit.hydra_options("classifiers.*", "hydra_plugins.*")
)
def main(cfg: DictConfig) -> float:
    run = cfgkit.current_run()
    datasets = cfgkit.expand_datasets(cfg.model.validation_ds)
    validation = [moons(item.config.splits, item.config.samples, "validation") for item in datasets]

    network = hydra.utils.instantiate(cfg.model.network)  # `cls` and `params` in the file
    checkpoint, done = run.models / "weights.json", 0
    if run.resumed and checkpoint.exists():
        done, network.weights = json.loads(checkpoint.read_text())
    training = moons("clean", cfg.train_samples, f"training {cfg.seed}")
    for epoch in range(done, cfg.epochs):
        for point, label in training:
            network.learn(point, label)
        checkpoint.write_text(json.dumps([epoch + 1, network.weights]))

    if cfg.workers:
        with ProcessPoolExecutor(cfg.workers) as pool:
            scores = list(pool.map(partial(accuracy, network), validation))
    else:
        scores = [accuracy(network, data) for data in validation]
    for item, score in zip(datasets, scores, strict=True):
        print(f"{item.name}: accuracy {score:.3f}")
    print(f"Saved in {run.dir}")
    return scores[datasets.monitored]


if __name__ == "__main__":
    main()
