"""The OpenCV recipes that several benchmarks race against."""

import cv2
import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]

cv2.setNumThreads(1)


def calc_hist(pixels: Pixels, first_range: int = 256) -> NDArray[np.float32]:
    """An 8×8×8 histogram of three channels."""
    return cv2.calcHist([pixels], [0, 1, 2], None, [8, 8, 8], [0, first_range, 0, 256, 0, 256])


def lab_hist(pixels: Pixels) -> NDArray[np.float32]:
    return calc_hist(cv2.cvtColor(pixels, cv2.COLOR_RGB2Lab))


def hsv_hist(pixels: Pixels) -> NDArray[np.float32]:
    return calc_hist(cv2.cvtColor(pixels, cv2.COLOR_RGB2HSV), 180)


def window_hists(pixels: Pixels) -> list[NDArray[np.float32]]:
    """A histogram for each window of a 4×4 grid."""
    ys, xs = ([size * i // 4 for i in range(5)] for size in pixels.shape[:2])
    return [
        calc_hist(pixels[ys[i] : ys[i + 1], xs[j] : xs[j + 1]]) for i in range(4) for j in range(4)
    ]


def laplacian_hist(pixels: Pixels) -> NDArray[np.float64]:
    """8×8×8 RGB bins weighted by the squared Laplacian in Lab, with each step in OpenCV's SIMD."""
    lab = cv2.cvtColor(pixels, cv2.COLOR_RGB2Lab)
    change = cv2.Laplacian(lab, cv2.CV_32F, borderType=cv2.BORDER_REPLICATE)
    weights = cv2.transform(cv2.multiply(change, change, change), np.float32([[6.5**-1, 1, 1]]))
    labels = cv2.transform((pixels >> 5).astype(np.uint16), np.float32([[64, 8, 1]]))
    return np.bincount(labels.ravel(), weights.ravel(), 512)


def kmeans_lab(lab: NDArray[np.float32], count: int) -> NDArray[np.float32]:
    """The centers that k-means finds among all the pixels, from a k-means++ start."""
    stop = (cv2.TERM_CRITERIA_EPS | cv2.TERM_CRITERIA_MAX_ITER, 30, 0.2)
    cv2.setRNGSeed(0)
    return cv2.kmeans(lab.reshape(-1, 3), count, None, stop, 1, cv2.KMEANS_PP_CENTERS)[2]
