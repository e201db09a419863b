import numpy as np
import pytest

from suchlike.learn.scoring.graph import Graph, cuts, walked
from suchlike.learn.scoring.views import Views

NO_PARTS = np.zeros(0, np.float32)


def views(vectors):
    vectors = np.float32(vectors)
    return Views(vectors, vectors, np.zeros((len(vectors), 1, 0)), np.zeros((len(vectors), 4)))


@pytest.mark.parametrize("size", [20, 150])
def test_a_walk_fills_a_class_of_any_size_and_no_other(world, size):
    vectors, labels = world.library([size, *[30] * 6])
    graph, nodes = Graph.of(views(vectors), NO_PARTS, None)
    walk = walked(nodes, np.float32(np.arange(len(labels)) == 0), 12)
    assert walk[labels == 0].min() > 0.5 > 0.1 > walk[labels > 0].max()
    inside, outside = (graph.place(views(world.draw(k, 10))).links @ walk for k in (0, 1))
    assert inside.min() > 0.5 > 0.1 > outside.max()


def test_a_node_is_placed_as_any_picture_is(world):
    vectors, _ = world.library([20] * 4)
    graph, nodes = Graph.of(views(vectors), NO_PARTS, None)
    np.testing.assert_allclose(graph.place(views(vectors[5:9])).links, nodes.links[5:9], atol=1e-4)
    assert not nodes.links.diagonal().any()


def test_the_fewest_links_are_cut_where_a_class_ends(world):
    vectors, _ = world.library([40, 200])
    _, nodes = Graph.of(views(vectors), NO_PARTS, None)
    assert cuts(nodes, vectors @ world.centres[0]).argmin() == 39
