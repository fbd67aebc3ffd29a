"""Reports of many themes, put together from one finished theme's summary."""

from mci_assets.analysis.summary import ThemeSummary
from mci_assets.report.report_pages import Report


def summary_of(study):
    (file,) = study.glob(".mci/themes/*/*/summary.json")
    return ThemeSummary.model_validate_json(file.read_bytes())


def report_files(*summaries):
    return Report(summaries, {}, set(), is_synthetic=True, code_version="1", data_version="f" * 32).files()
