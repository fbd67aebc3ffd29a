"""A methods paragraph for the face task, from the settings in force."""

from mci_assets.tasks.face.settings import FaceSettings


def describe_methods(face: FaceSettings) -> str:
    autoencoder, transformer = face.autoencoder, face.transformer
    detector = "RetinaFace" if face.crops.detector == "retina-face" else "YuNet"
    network = {"small": "small convolutional", "resnet50": "ResNet-50"}[autoencoder.architecture]
    encoding = (
        "an encoder from another study, with no further training"
        if autoencoder.frozen
        else f"a {network} autoencoder, fitted on each fold's training participants (mean squared error, "
        f"Adam, {autoencoder.epochs} epochs of {_drawn(autoencoder.frames_per_video, 'frames')})"
    )
    centring = " Each video's mean was subtracted from its vectors." if transformer.centre_videos else ""
    places = {
        "none": "frame",
        "sequence": "frame and sequence",
        "segment": "frame and segment",
        "both": "frame, sequence and segment",
    }[transformer.positions]
    return (
        f"Videos were sampled ten times a second by timestamp. Faces were detected with {detector} and "
        "followed between detections by template matching. The participant was identified by the on-screen "
        f"name tag, read with {face.crops.reader}, or else as the one main face, and was cropped to 96 × 96 "
        "pixels. Frozen pictures, photos and covered faces were left out. "
        "Videos were graded on five levels from exposure, sharpness, face size and visibility, unless a "
        f"grade was supplied; those graded {face.lowest_grade} or better were kept. Each crop became a "
        f"vector of 128 values through {encoding}.{centring} A segment ended after three frames without the "
        f"participant, and was cut into sequences of {transformer.sequence_frames} frames with "
        f"{transformer.overlap:.0%} overlap. A transformer (4 layers, 2 heads, feed-forward width "
        f"{transformer.feed_forward_width}, dropout 0.2) with learned embeddings of {places} position "
        f"classified each sequence, after {transformer.epochs} epochs of "
        f"{_drawn(transformer.sequences_per_video, 'sequences')} with "
        f"{'class-weighted' if transformer.weighted_loss else 'plain'} cross-entropy. A video took the class "
        "of the majority of its sequences, and their mean probability gave its score."
    )


def _drawn(count: int | None, things: str) -> str:
    return f"up to {count} {things} per video" if count else f"all {things}"
