"""London to a model as a lab would script it, with Pillow and scikit-learn.

Usage: python photos_script.py FOLDER OUTPUT.npz. It does the work of `train` (alignment on the .tem
pupils, an exact PCA, a saved model and a contact sheet), and it shrinks before it turns.
"""

import math
import sys
from pathlib import Path

import numpy as np
from PIL import Image
from sklearn.decomposition import PCA

WIDTH, HEIGHT, EYE_DISTANCE, EYE_ROW, MARGIN = 151, 225, 58, 99, 16


def aligned(path: Path) -> np.ndarray:
    left, right = np.loadtxt(path.with_suffix(".tem"), skiprows=1, max_rows=2)
    scale = np.linalg.norm(right - left) / EYE_DISTANCE
    eyes = (WIDTH / 2 + MARGIN, EYE_ROW + MARGIN)
    size = (WIDTH + 2 * MARGIN, HEIGHT + 2 * MARGIN)
    corner = (left + right) / 2 - np.multiply(eyes, scale)
    head = Image.open(path).convert("L").crop((*corner, *(corner + np.multiply(size, scale))))
    angle = math.degrees(math.atan2(right[1] - left[1], right[0] - left[0]))
    upright = head.resize(size, Image.LANCZOS).rotate(angle, Image.BICUBIC, center=eyes)
    return np.asarray(upright)[MARGIN:-MARGIN, MARGIN:-MARGIN]


def main(folder: Path, output: Path) -> None:
    faces = np.stack([aligned(path) for path in sorted(folder.glob("[!.]*.jpg"))])
    pca = PCA(svd_solver="full")
    profiles = pca.fit_transform(faces.reshape(len(faces), -1).astype(np.float32))
    np.savez(
        output,
        mean=pca.mean_,
        eigenvectors=pca.components_,
        eigenvalues=pca.explained_variance_,
        profiles=profiles,
    )
    sheet = Image.new("L", (15 * WIDTH, math.ceil(len(faces) / 15) * HEIGHT))
    for at, face in enumerate(faces):
        sheet.paste(Image.fromarray(face), (at % 15 * WIDTH, at // 15 * HEIGHT))
    sheet.save(output.with_suffix(".jpg"))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
