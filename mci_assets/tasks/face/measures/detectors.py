"""Face detectors, each a function from an image to its faces."""

import importlib
import importlib.util
import os
import warnings
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import ModuleType

import cv2
import numpy as np

from mci_assets.core.errors import InputError
from mci_assets.core.hub import fetch_model
from mci_assets.tasks.face.measures.boxes import Box, Face
from mci_assets.tasks.face.measures.picture import Image
from mci_assets.tasks.face.measures.yunet_wheel import load_yunet_wheel
from mci_assets.tasks.face.settings import CropSettings

Detector = Callable[[Image], list[Face]]

YUNET_MODEL = "opencv/face_detection_yunet"
YUNET_FILE = "face_detection_yunet_2023mar.onnx"
LOWEST_CONFIDENCE = 0.6
YUNET_STRIDE = 32


@cache
def load_detector(settings: CropSettings) -> Detector:
    file = settings.detector_file
    if settings.detector == "retina-face":
        return _retina_face(file)
    if settings.detector == "yunet" and file is None and (wheel := load_yunet_wheel()):
        return lambda image: _sure(wheel(_padded(image)))
    return _yunet_onnx(file or fetch_model(YUNET_MODEL, [YUNET_FILE]) / YUNET_FILE)


def import_paper_tool(module: str) -> ModuleType:
    if importlib.util.find_spec(package := module.split(".")[0]) is None:
        raise InputError(
            f'{package} is not installed. Run `pip install ".[paper]"` in the project\'s folder.'
        )
    with warnings.catch_warnings():  # retina-face would switch off every warning, for good.
        return importlib.import_module(module)


def _yunet_onnx(file: Path) -> Detector:
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_ERROR)

    @cache
    def network(width: int, height: int) -> cv2.FaceDetectorYN:
        try:  # As bytes, since OpenCV on Windows cannot open a path in Thai or Chinese.
            model = np.fromfile(file, np.uint8)
            return cv2.FaceDetectorYN.create("onnx", model, model[:0], (width, height), LOWEST_CONFIDENCE)
        except (OSError, cv2.error) as error:
            raise InputError(f"{file} is not YuNet's ONNX file") from error

    def detect(image: Image) -> list[Face]:
        image = _padded(image)
        found = network(image.shape[1], image.shape[0]).detect(image)[1]
        rows = [] if found is None else found.tolist()
        return _sure([Face(Box(x, y, x + w, y + h), c) for x, y, w, h, *_, c in rows])

    return detect


def _retina_face(file: Path | None) -> Detector:
    import torch

    os.environ["DEEPFACE_BACKEND_ENGINE"] = "pytorch"
    package = import_paper_tool("retinaface.RetinaFace")
    if file:
        network = import_paper_tool("retinaface.model.retinaface_pth_model").RetinaFace().eval()
        network.load_state_dict(torch.load(file, map_location="cpu", weights_only=True))
    else:
        try:
            network = package.build_model()
        except ValueError as error:
            raise InputError(
                "retina-face's weights are not on this machine and could not be downloaded. Run once with a "
                "network, or set face.crops.detector_file to its retinaface.pth."
            ) from error

    def detect(image: Image) -> list[Face]:
        found = package.detect_faces(_padded(image), model=network, allow_upscaling=False).values()
        return _sure([Face(Box(*map(float, face["facial_area"])), float(face["score"])) for face in found])

    return detect


def _padded(image: Image) -> Image:
    below, beside = (-side % YUNET_STRIDE for side in image.shape[:2])
    return cv2.copyMakeBorder(image, 0, below, 0, beside, cv2.BORDER_CONSTANT)


def _sure(faces: list[Face]) -> list[Face]:
    return [f for f in faces if f.confidence >= LOWEST_CONFIDENCE and min(f.box.width, f.box.height) >= 4]
