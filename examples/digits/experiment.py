"""Training and scoring, which know nothing of the loop."""

import json
import runpy
from pathlib import Path
from typing import Any

from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split

SEEDS = range(16)
TRAINING_IMAGES = 200


def train(source: Path, C: float, gamma: float) -> list[dict[str, Any]]:
    """Fit the model in `source` on each seed's split, and predict the images left over."""
    fit = runpy.run_path(str(source))["fit"]
    pixels, labels = load_digits(return_X_y=True)
    images, runs = pixels / 16, []
    for seed in SEEDS:
        seen, held_out = train_test_split(
            range(len(labels)), train_size=TRAINING_IMAGES, stratify=labels, random_state=seed
        )
        model = fit(images[seen], labels[seen], C, gamma)
        predicted = model.predict(images[held_out]).tolist()
        accuracy = (labels[held_out] == predicted).mean()
        metrics = {"accuracy": accuracy, "support_vectors": len(model.support_)}
        runs.append({"seed": seed, "metrics": metrics, "images": held_out, "predicted": predicted})
    return runs


def with_shifts(source: str, steps: list[tuple[int, int]]) -> str:
    """The model's code, changed to train on shifted copies of each image as well."""
    shifting = f"""\
    steps = {[(0, 0), *steps]}
    framed = np.pad(images.reshape(-1, 8, 8), ((0, 0), (1, 1), (1, 1)))
    copies = [framed[:, 1 + y : 9 + y, 1 + x : 9 + x] for y, x in steps]
    return np.concatenate(copies).reshape(-1, 64), np.tile(labels, len(steps))
"""
    return source.replace("    return images, labels\n", shifting)


def results_file(project: Path, candidate: str) -> Path:
    return project / "results" / f"{candidate}.json"


def results(project: Path, candidate: str) -> Any:
    return json.loads(results_file(project, candidate).read_bytes())
