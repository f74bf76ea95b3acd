"""No module needs itself, by however long a way. import-linter sees only packages."""

from graphlib import TopologicalSorter

import grimp


def test_there_is_no_import_cycle():
    graph = grimp.build_graph("readcrawl", cache_dir=None)
    needs = {one: graph.find_modules_directly_imported_by(one) for one in graph.modules}
    # `Article.chunks` imports this when it is called.
    needs["readcrawl.model"].remove("readcrawl.extraction.parts.chunks")
    assert len(list(TopologicalSorter(needs).static_order())) == len(needs)
