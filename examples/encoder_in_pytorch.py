"""Run a saved encoder of vector observations in PyTorch, without JAX. Needs `pip install torch`.

python encoder_in_pytorch.py RUN/agent 0.1 0.2 0 0
"""

import json
import sys
from pathlib import Path

import torch
from safetensors.torch import load_file


def load_encoder(folder):
    """A function from [..., entries] observations to [..., d] codes."""
    saved = json.loads(Path(folder, "agent.json").read_text())
    weights, predictor = load_file(Path(folder, "weights.safetensors")), saved["method_settings"]
    network, spaces = saved["network"], saved["spaces"]
    is_usual = network["normalise"] and not (network["shared_torso"] or network["code_inputs"])
    is_vector = len(spaces["frame_shape"]) == 1 and spaces["blocks"] in (
        [],
        [[*spaces["frame_shape"], False]],
    )
    if not (is_usual and is_vector and predictor.get("predictor") == "dense"):
        raise ValueError("this is for a dense predictor on one vector, under the preset fast")

    def dense(name, x):
        return x @ weights[f"params/{name}/kernel"] + weights[f"params/{name}/bias"]

    def encoder(obs):
        mean, variance = weights["stats/normaliser/mean"], weights["stats/normaliser/variance"]
        if spaces["blocks"]:  # each entry has a scale of its own
            x = ((obs - mean) / (variance + (1e-5 * mean) ** 2 + 1e-24).sqrt()).clamp(-10, 10)
        else:
            x = ((obs - mean) / (variance.mean() + 1e-24).sqrt()).clamp(-256, 256)
        x = dense("torso/Dense_0", x)
        for layer in range(network["head_depth"] + 1):
            x = dense(f"heads_predictor/Dense_{layer}", x.relu())
        return x

    return encoder


if __name__ == "__main__":
    print(load_encoder(sys.argv[1])(torch.tensor([*map(float, sys.argv[2:])])).tolist())
