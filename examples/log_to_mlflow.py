"""Log a run to MLflow, in a local file. Needs `pip install mlflow`."""

import mlflow

import eddict


def log(line):
    numbers = {name: value for name, value in line.items() if isinstance(value, int | float)}
    mlflow.log_metrics(numbers, step=line["frames"])


mlflow.set_tracking_uri("sqlite:///mlflow.db")
with mlflow.start_run() as run:
    agent = eddict.train("u_maze", frames="40k", callback=log)
print(f"{mlflow.get_run(run.info.run_id).data.metrics['frames']:.0f} frames logged in mlflow.db")
