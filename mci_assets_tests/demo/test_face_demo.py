from mci_assets.core.recording import Recording
from mci_assets.store.runner import Runner
from mci_assets.study.params import Params
from mci_assets.task.demo_people import invent_people
from mci_assets.tasks.face.demo import PARAMS
from mci_assets.tasks.face.demo import write_recordings as write_face_recordings


def test_the_demo_is_repeatable_and_plants_its_effect_in_one_theme_only(tmp_path):
    pair = sorted(invent_people({"en": 2}), key=lambda person: person.has_mci)
    rows = write_face_recordings(tmp_path / "first", pair)
    again = write_face_recordings(tmp_path / "second", pair[:1])[0]["file"]
    assert (tmp_path / "first" / again).read_bytes() == (tmp_path / "second" / again).read_bytes()

    recordings = [
        Recording(task="face", participant=row["participant"], file=tmp_path / "first" / row["file"])
        for row in rows
    ]
    measured = Params(**PARAMS).task("face", recordings, Runner(tmp_path, workers=1)).measure()
    healthy, affected, *unaffected = (measures.features["head_speed_faces_per_s"] for measures in measured)
    assert affected < healthy / 2 < min(unaffected)
