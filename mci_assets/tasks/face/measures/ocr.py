"""OCR engines. Finding lines is slow and done on a small copy; reading one is quick."""

import warnings
from functools import cache
from pathlib import Path
from typing import Any, Protocol

import cv2

from mci_assets.core.errors import InputError
from mci_assets.core.hardware import thread_count
from mci_assets.tasks.face.measures.boxes import Box
from mci_assets.tasks.face.measures.detectors import import_paper_tool
from mci_assets.tasks.face.measures.picture import Image
from mci_assets.tasks.face.settings import CropSettings


class OcrEngine(Protocol):
    def find_lines(self, image: Image) -> list[Box]: ...

    def read_line(self, image: Image) -> str: ...


@cache
def load_ocr(settings: CropSettings) -> OcrEngine:
    return RapidOcr() if settings.reader == "rapidocr" else EasyOcr(settings.reader_folder)


class RapidOcr:
    def __init__(self) -> None:
        from rapidocr import RapidOCR

        self._engine: Any = RapidOCR(
            params={
                "Det.limit_type": "max",
                "Det.limit_side_len": 2000,
                "Rec.rec_img_shape": [3, 48, 48],  # By default every line is padded to a width of 320.
                "Global.use_cls": False,
                "Global.log_level": "error",
                "EngineConfig.onnxruntime.intra_op_num_threads": thread_count(),
            }
        )

    def find_lines(self, image: Image) -> list[Box]:
        corners = self._engine(image, use_det=True, use_rec=False).boxes
        return [] if corners is None else [Box(*c.min(0).tolist(), *c.max(0).tolist()) for c in corners]

    def read_line(self, image: Image) -> str:
        return " ".join(self._engine(image, use_det=False, use_rec=True).txts or ())


class EasyOcr:
    def __init__(self, folder: Path | None) -> None:
        easyocr = import_paper_tool("easyocr")
        try:
            self._engine = easyocr.Reader(
                ["en"],
                gpu=False,
                model_storage_directory=folder and str(folder),
                user_network_directory=folder and str(folder),
                download_enabled=folder is None,
                quantize=False,
                verbose=False,
            )
        except OSError as error:
            raise InputError(
                "easyocr's weights are not on this machine and could not be downloaded. Run once with a "
                "network, or set face.crops.reader_folder to a folder with craft_mlt_25k.pth and "
                "english_g2.pth."
            ) from error

    def find_lines(self, image: Image) -> list[Box]:
        level, _slanted = self._engine.detect(image, min_size=5)
        return [Box(int(left), int(top), int(right), int(bottom)) for left, right, top, bottom in level[0]]

    def read_line(self, image: Image) -> str:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*pin_memory")  # It asks for GPU memory even without a GPU.
            return " ".join(self._engine.recognize(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), detail=0))
