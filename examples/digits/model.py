"""The maintained source under study: a support vector machine that reads digits."""

import numpy as np
from sklearn.svm import SVC

Data = tuple[np.ndarray, np.ndarray]


def augment(images: np.ndarray, labels: np.ndarray) -> Data:
    return images, labels


def fit(images: np.ndarray, labels: np.ndarray, C: float, gamma: float) -> SVC:
    return SVC(C=C, gamma=gamma).fit(*augment(images, labels))
