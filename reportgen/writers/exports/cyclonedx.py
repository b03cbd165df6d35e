"""The card as a CycloneDX 1.7 bill of materials."""

import json
import uuid
from collections.abc import Iterator, Mapping
from typing import Any

from reportgen.results import DataInfo, Estimate
from reportgen.topics import Results

CONSIDERATIONS = {"useCases": "intended_use", "technicalLimitations": "limitations"}


def cyclonedx(results: Results) -> str:
    provenance = results.provenance
    datasets = {"evaluation-data": results.data, "reference-data": results.reference}
    components = [_dataset(ref, info) for ref, info in datasets.items() if info]
    tool = {"type": "application", "name": "reportgen", "version": provenance.versions["reportgen"]}
    bill = {
        "bomFormat": "CycloneDX",
        "specVersion": "1.7",
        "serialNumber": uuid.uuid5(uuid.NAMESPACE_OID, f"{results.id}/{provenance.run_id}").urn,
        "version": 1,
        "metadata": {"timestamp": provenance.created.isoformat(), "tools": {"components": [tool]}},
        "components": [_model(results, [component["bom-ref"] for component in components]), *components],
    }
    return json.dumps(bill, indent=2, ensure_ascii=False)


def _model(results: Results, dataset_refs: list[str]) -> dict[str, Any]:
    model, declared = results.model, results.declared
    considerations: dict[str, Any] = {
        key: [declared[field]] for key, field in CONSIDERATIONS.items() if field in declared
    }
    if "risks" in declared:
        considerations["ethicalConsiderations"] = [{"name": declared["risks"]}]
    properties = [("run_id", results.provenance.run_id), ("verdict", results.verdict)]
    known = {"period": results.provenance.period, "code_sha256": model.code_sha256}
    properties += [(name, value) for name, value in known.items() if value]
    properties += [(f"check:{check.name}", check.status) for check in results.checks]
    properties += [(f"amber:{check.name}", check.detail) for check in results.checks if check.is_amber]
    properties += [(f"finding:{finding.code}", finding.title) for finding in results.findings]
    properties += [(f"declared:{key}", text) for key, text in declared.items()]
    return {
        "type": "machine-learning-model",
        "bom-ref": "model",
        "name": results.title,
        **({"version": declared["version"][:1024]} if "version" in declared else {}),
        "hashes": _hashes(model.sha256),
        "modelCard": {
            "modelParameters": {
                "approach": {"type": "supervised"},
                "task": "regression" if model.task == "regression" else f"{model.task} classification",
                "architectureFamily": model.library,
                "modelArchitecture": model.estimator,
                "datasets": [{"ref": ref} for ref in dataset_refs],
                "inputs": [{"format": f"{feature.name}: {feature.kind}"} for feature in results.features],
                "outputs": [{"format": model.scale}],
            },
            "quantitativeAnalysis": {"performanceMetrics": list(_metrics(results))},
            "considerations": considerations,
        },
        "properties": [{"name": f"reportgen:{name}", "value": value} for name, value in properties],
    }


def _dataset(ref: str, info: DataInfo) -> dict[str, Any]:
    return {"type": "data", "bom-ref": ref, "name": info.source, "hashes": _hashes(info.sha256)}


def _hashes(sha256: str | None) -> list[dict[str, str]]:
    return [{"alg": "SHA-256", "content": sha256}] if sha256 else []


def _metrics(results: Results) -> Iterator[dict[str, Any]]:
    slices: list[tuple[str, Mapping[str, Estimate]]] = (
        [("all rows", results.performance.metrics)] if results.performance else []
    )
    for breakdown in results.groups:
        for group in breakdown.groups:
            name = ", ".join(
                f"{column}={level}" for column, level in zip(breakdown.columns, group.levels, strict=True)
            )
            slices.append((name, group.metrics))
    for name, metrics in slices:
        for metric, estimate in metrics.items():
            if estimate.value is not None:  # the schema wants numbers as strings
                entry: dict[str, Any] = {"type": metric, "value": str(estimate.value), "slice": name}
                if (low := estimate.low) is not None and (high := estimate.high) is not None:
                    entry["confidenceInterval"] = {"lowerBound": str(low), "upperBound": str(high)}
                yield entry
