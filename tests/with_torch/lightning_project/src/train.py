import hydra
from hydra.utils import instantiate


@hydra.main(version_base="1.3", config_path="../configs", config_name="train")
def main(cfg):
    callbacks = [instantiate(each) for each in cfg.callbacks.values()]
    trainer = instantiate(cfg.trainer, callbacks=callbacks)
    trainer.fit(instantiate(cfg.model), datamodule=instantiate(cfg.data), ckpt_path=cfg.ckpt_path)
    scores = {name: value.item() for name, value in trainer.callback_metrics.items()}
    for name, score in scores.items():
        trainer.print(f"{name}: {score:.2f}")
    return scores


if __name__ == "__main__":
    main()
