import hydra
from hydra.utils import instantiate


@hydra.main(version_base="1.3", config_path="../configs", config_name="eval")
def main(cfg):
    model, data = instantiate(cfg.model), instantiate(cfg.data)
    [scores] = instantiate(cfg.trainer).test(model, data, ckpt_path=cfg.ckpt_path, verbose=False)
    for name, score in scores.items():
        print(f"{name}: {score:.2f}")


if __name__ == "__main__":
    main()
