from mci_assets.cli.output import columns


def test_a_list_s_rulings_stand_under_headings_and_empty_columns_are_left_out():
    rows = [
        {"word": "fig", "possible_name": False, "start_s": None},
        {"word": "fiona", "possible_name": True, "start_s": None},
    ]
    assert columns(rows) == ["  word   possible_name", "  fig", "  fiona  yes"]
