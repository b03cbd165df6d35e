"""The checks as JUnit XML, which CI systems display."""

import re
from collections import Counter
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from reportgen.common import bidi
from reportgen.prose.text import with_waiver
from reportgen.topics import Results

ELEMENTS = {"failed": "failure", "error": "error", "skipped": "skipped", "waived": "skipped"}
NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def junit(results: Results) -> bytes:
    counts = Counter(ELEMENTS.get(check.status) for check in results.checks)
    totals = {
        "tests": str(len(results.checks)),
        "failures": str(counts["failure"]),
        "errors": str(counts["error"]),
    }
    root = Element("testsuites", totals)
    timestamp = f"{results.provenance.created:%Y-%m-%dT%H:%M:%S}"
    suite = SubElement(
        root, "testsuite", totals, name=results.title, skipped=str(counts["skipped"]), timestamp=timestamp
    )
    properties = SubElement(suite, "properties")
    SubElement(properties, "property", name="run_id", value=results.provenance.run_id)
    if results.amber:
        SubElement(properties, "property", name="amber", value=str(results.amber))
    for check in results.checks:
        case = SubElement(suite, "testcase", name=check.name, classname=results.id)
        reason = with_waiver(check)
        if check.status == "passed":
            SubElement(case, "system-out").text = f"Amber: {reason}" if check.is_amber else reason
        else:  # Jenkins shows the message, and GitLab the text
            SubElement(case, ELEMENTS[check.status], message=reason).text = reason
    indent(root)
    xml = tostring(root, encoding="utf-8", xml_declaration=True).decode()
    return bidi.isolate(NOT_XML.sub("\ufffd", xml)).encode()
