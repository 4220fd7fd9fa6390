"""Runs the programs that read anyprof's exports, and parses what they make of them."""

import html
import json
import os
import re
from pathlib import Path
from xml.etree import ElementTree

from support.command import anyprof, run, tool

DEBIAN_FLAMEGRAPH = "/usr/share/perl5/Devel/NYTProf/flamegraph.pl"


def export(format, *arguments):
    anyprof(f"--format={format}", "-o", f"profile.{format}", *arguments)
    return f"profile.{format}"


def quietly(*command):
    result = run(*command)
    assert not result.stderr
    return result.stdout


def annotate(path, *options):
    # Perl warns about source files whose only costs are calls, in Valgrind's own profiles too.
    result = run(tool("callgrind_annotate"), "--threshold=100", "--show-percs=no", *options, path)
    assert "malformed" not in result.stderr
    return result.stdout


def callgrind_seconds(path, *options):
    """The total, and {function: cost} where that is not 0."""
    text = annotate(path, "--auto=no", *options)
    total = re.search(r"([\d,.]+) +PROGRAM TOTALS", text)[1].strip(".") or "0"
    costs = {}
    for cost, name in re.findall(r"^ *([\d,]+) +[^:\n]*:(.*) \[.*\]$", text, re.M):
        if cost != "0":
            costs[name] = costs.get(name, 0) + int(cost.replace(",", "")) / 1e6
    return int(total.replace(",", "")) / 1e6, costs


def pprof(path, *options):
    result = run(tool("go"), "tool", "pprof", "-nodefraction=0", "-unit=ns", *options, path)
    assert "rror" not in result.stderr and "symboliz" not in result.stderr, result.stderr
    return result.stdout


def pprof_seconds(path, *options):
    """{function: flat} and {function: cumulative}, where they are not 0."""
    rows = re.findall(
        r"^ *(\d+)(?:ns)? +\S+% +\S+% +(\d+)ns +\S+% +(.*)$", pprof(path, "-top", *options), re.M
    )
    flat = {name: int(own) / 1e9 for own, _, name in rows if int(own)}
    return flat, {name: int(whole) / 1e9 for _, whole, name in rows}


def flamegraph_samples(path):
    """[(frame, samples)] of the picture that flamegraph.pl draws."""
    script = DEBIAN_FLAMEGRAPH if os.path.exists(DEBIAN_FLAMEGRAPH) else tool("flamegraph.pl")
    picture = ElementTree.fromstring(quietly("perl", script, "--minwidth=0", path))
    titles = (title.text for title in picture.iter("{http://www.w3.org/2000/svg}title"))
    frames = (re.fullmatch(r"(.*) \(([\d,]+) samples, [\d.]+%\)", title) for title in titles)
    return [(frame[1], int(frame[2].replace(",", ""))) for frame in frames]


def drawn_graph(path):
    """What Graphviz draws: the caption, {name: figures} and {(caller, callee): (style, label)}."""
    ElementTree.fromstring(quietly(tool("dot"), "-Tsvg", path))
    graph = json.loads(quietly("dot", "-Tjson", path))

    def text(item):
        return "".join(step["text"] for step in item.get("_ldraw_", []) if step["op"] == "T")

    nodes = [text(node).rsplit("self ", 1) for node in graph.get("objects", [])]
    edges = {
        (nodes[edge["tail"]][0], nodes[edge["head"]][0]): (edge["style"], text(edge).strip())
        for edge in graph.get("edges", [])
    }
    return text(graph), dict(nodes), edges


def markdown_rows(path):
    """The text of each cell of each table row, as GitHub's renderer sees it."""
    page = quietly(tool("cmark-gfm"), "--unsafe", "-e", "table", "-e", "strikethrough", path)
    assert set(re.findall(r"</?(\w+)", page)) <= set("h3 p code table thead tbody tr th td".split())
    assert Path(path).read_bytes().decode("utf-8")
    return [
        [html.unescape(re.sub("<.*?>", "", cell)) for cell in re.findall("<t[dh].*</t[dh]>", row)]
        for row in page.split("<tr>")[1:]
    ]
