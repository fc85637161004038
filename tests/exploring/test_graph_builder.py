import numpy as np
import pytest
from trails import build, encode, walk

from eddict.envs.spec import Spaces
from eddict.exploring import graph_builder
from eddict.exploring.graph_builder import GraphBuilder
from eddict.stateful import dump, parse


def wander(rng, options, spread, dim=2):
    steps = 0.04 * rng.standard_normal((options, 21, dim))
    return rng.uniform(-spread, spread, (options, 1, dim)) + steps.cumsum(1)


@pytest.mark.parametrize("dim", [2, 6])
def test_it_stays_small_and_whole_however_much_it_sees(dim, monkeypatch):
    monkeypatch.setattr(graph_builder, "MAX_NODES", 300)
    rng, builder = np.random.default_rng(0), GraphBuilder(Spaces((dim,), "float32", 9), dim)
    for spread in (1, 3, 10, 10):
        graph = build(
            wander(rng, 200, spread, dim), builder=builder, encode=lambda x: x[:, 0]
        ).graph
        assert 30 < len(graph.nodes) == len(set(graph.ids)) <= 300
        assert 0 <= graph.edges.min() < graph.edges.max() < len(graph.nodes)
        assert len(np.unique(graph.edges, axis=0)) == len(graph.edges)
    assert graph.visits.sum() >= 800


def test_it_keeps_few_contexts_where_every_cell_has_a_flag(monkeypatch):
    monkeypatch.setattr(graph_builder, "MAX_CONTEXTS", 20)
    paths = wander(np.random.default_rng(0), 400, 2)
    cells = np.floor(paths + 3).astype(int).clip(0, 5) @ [6, 1]
    graph = build(np.dstack([paths, np.maximum.accumulate(np.eye(36)[cells], axis=1)])).graph
    assert 1 < len(graph.contexts) <= 20


def test_nodes_follow_the_map_when_it_changes_and_keep_their_edges():
    builder = build(walk((0, 0), (3, 0), (3, 3)))
    before = builder.graph
    builder.refresh(lambda observations: 5 - encode(observations)[:, ::-1])
    kept = np.argsort(before.ids)[builder.graph.ids]
    np.testing.assert_allclose(builder.graph.nodes, 5 - before.nodes[kept, ::-1])
    assert len(kept) > 0.7 * len(before.nodes)
    assert np.linalg.norm(builder.graph.spans, axis=1).max() < 0.3


def test_an_edge_that_only_a_bad_map_made_is_dropped():
    paths = walk((0, 0), (2, 0)), walk((1, 5), (3, 5))
    builder = build(*paths, encode=lambda observations: encode(observations) * [1, 0])
    assert np.ptp(encode(builder._observations)[builder.graph.edges][..., 1], axis=1).max() == 5
    builder.refresh(encode)
    assert not builder.graph.spans[:, 1].any()


def test_a_restored_builder_goes_on_as_the_first_does():
    rng = np.random.default_rng(0)
    first = build(wander(rng, 50, 1))
    second = GraphBuilder(Spaces((2,), "float32", 9), 2).restore(parse(dump(first.state())))
    more = wander(rng, 50, 2)
    assert dump(build(more, builder=first).state()) == dump(build(more, builder=second).state())
