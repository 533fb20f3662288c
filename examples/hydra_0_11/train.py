import os
import random

import hydra


class Trainer:
    def __init__(self, cfg):
        self.cfg = cfg
        cfg.agent.params.arms = len(cfg.payouts)
        self.agent = hydra.utils.instantiate(cfg.agent)

    def run(self):
        luck, total = random.Random(self.cfg.budget.seed + 1), 0
        for _ in range(self.cfg.budget.pulls):
            arm = self.agent.choose()
            reward = int(luck.random() < self.cfg.payouts[arm])
            self.agent.estimates[arm].add(reward)
            total += reward
        print(f"{self.cfg.agent.name} won {total} with {self.cfg['agent']['params']['arms']} arms")


@hydra.main(config_path="conf/config.yaml", strict=True)
def main(cfg):
    print(cfg.budget.pretty())
    Trainer(cfg).run()
    print("ran in", os.path.relpath(os.getcwd(), hydra.utils.get_original_cwd()))


if __name__ == "__main__":
    main()
