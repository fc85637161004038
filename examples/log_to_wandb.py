"""Log a run to Weights & Biases. Needs `pip install wandb`; `wandb sync` uploads it later."""

import wandb

import eddict

with wandb.init(project="eddict", mode="offline") as run:
    agent = eddict.train(
        "u_maze", frames="40k", callback=lambda line: run.log(line, line["frames"], commit=True)
    )
    print(f"{run.summary['frames']} frames logged in {run.dir}")
