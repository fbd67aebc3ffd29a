"""The face task's sentences of the methods text."""

from collections.abc import Iterator

from mci_assets.core.recording import Recording
from mci_assets.task.base import Measures, ModelSet
from mci_assets.tasks.face.settings import FaceSettings


def video_methods(recording: Recording, measures: Measures, face: FaceSettings) -> Iterator[str]:
    detector = "RetinaFace" if face.crops.detector == "retina-face" else "YuNet"
    yield (
        f"Videos were sampled ten times a second by timestamp, and faces were detected with {detector} and "
        "followed between detections by template matching."
    )
    yield {
        "name tag": f"The participant was found by the on-screen name tag, read with {face.crops.reader}.",
        "main face": "The participant was taken to be the one main face.",
    }[measures.details["identified_by"]]
    yield "The face was cropped to 96 × 96 pixels, leaving out frozen pictures, photos and covered faces."
    if recording.columns.get("quality"):
        yield "The video was graded by a person."
    else:
        yield "The video was graded automatically, from exposure, sharpness, face size and visibility."
    yield f"Videos graded {face.lowest_grade} or better, of five levels, were kept."
    yield "A segment ended after three frames without the participant."


def network_methods(model_set: ModelSet, face: FaceSettings) -> Iterator[str]:
    autoencoder, transformer = face.autoencoder, face.transformer
    network = {"small": "small convolutional", "resnet50": "ResNet-50"}[autoencoder.architecture]
    encoding = (
        "an encoder from another study, with no further training"
        if autoencoder.frozen
        else f"a {network} autoencoder, fitted on each fold's training participants (mean squared error, "
        f"Adam, {autoencoder.epochs} epochs of {_drawn(autoencoder.frames_per_video, 'frames')})"
    )
    places = {
        "none": "frame",
        "sequence": "frame and sequence",
        "segment": "frame and segment",
        "both": "frame, sequence and segment",
    }[transformer.positions]
    yield f"Each crop became a vector of 128 values through {encoding}."
    if transformer.centre_videos:
        yield "Each video's mean was subtracted from its vectors."
    yield (
        f"Segments were cut into sequences of {transformer.sequence_frames} frames with "
        f"{transformer.overlap:.0%} overlap. A transformer (4 layers, 2 heads, feed-forward width "
        f"{transformer.feed_forward_width}, dropout 0.2) with learned embeddings of {places} position "
        f"classified each sequence, after {transformer.epochs} epochs of "
        f"{_drawn(transformer.sequences_per_video, 'sequences')} with "
        f"{'class-weighted' if transformer.weighted_loss else 'plain'} cross-entropy. A video took the class "
        "of the majority of its sequences, and their mean probability gave its score."
    )
    if model_set.exploratory:
        yield f"To explore, {len(model_set.exploratory)} variants of it were also cross-validated."


def _drawn(count: int | None, things: str) -> str:
    return f"up to {count} {things} per video" if count else f"all {things}"
