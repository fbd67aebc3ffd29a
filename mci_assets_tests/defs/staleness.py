"""What Dagster's web interface would show, asked of its own GraphQL schema."""

from collections import defaultdict

ASSETS = """{ assetNodes { assetKey { path } partitionKeys staleStatus isPartitioned
  assetChecksOrError { ... on AssetChecks { checks {
    name executionForLatestMaterialization { status } } } } } }"""
PARTITIONS = """query($key: AssetKeyInput!) {
  assetNodeOrError(assetKey: $key) { ... on AssetNode { staleStatusByPartition } } }"""


def not_fresh(graphql):
    """Give each asset that is stale or missing, with the themes in which it is."""
    found = defaultdict(set)
    for node in graphql(ASSETS)["assetNodes"]:
        name, states = "/".join(node["assetKey"]["path"]), [node["staleStatus"]]
        if node["isPartitioned"]:
            states = graphql(PARTITIONS, key=node["assetKey"])["assetNodeOrError"]["staleStatusByPartition"]
        for key, state in zip(node["partitionKeys"] or ["study"], states, strict=True):
            if state != "FRESH":
                found[name].add(key.rpartition("|")[2])
    return dict(found)


def not_passing(graphql):
    return {
        f"{node['assetKey']['path'][-1]}:{check['name']}"
        for node in graphql(ASSETS)["assetNodes"]
        for check in node["assetChecksOrError"]["checks"]
        if (check["executionForLatestMaterialization"] or {}).get("status") != "SUCCEEDED"
    }


MODELLING = ["trained_models", "evaluation_reports", "final_model"]
MEASURING = ["transcripts", "pvf_features", "features"]


def outdated(names, *themes):
    return {f"fluency/{name}": set(themes) for name in names} | {"study_report": {"study"}}
