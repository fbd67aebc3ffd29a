# The synthetic demo, with models made small enough to run in minutes.
# A real study starts from `mci init`, whose params.yaml explains every setting.
preset: default
seed: 0
face:
  folds: 4
  autoencoder:
    epochs: 3
    frames_per_video: 24
    batch_size: 16
  transformer:
    epochs: 10
    batch_size: 16
fluency:
  models:
    trees: 32
audio:
  whisper:
    model: openai/whisper-tiny
speech:
  networks:
    epochs: 30
labels:
  ignore:
  - AD
