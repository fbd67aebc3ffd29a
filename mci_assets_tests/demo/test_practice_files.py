from mci_assets_tests.studies import mci


def test_the_practice_files_overwrite_nothing(tmp_path):
    (tmp_path / "people.csv").write_text("mine")
    assert "in use" in mci("demo", "--files-only", tmp_path, status=2)["reason"]
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]
