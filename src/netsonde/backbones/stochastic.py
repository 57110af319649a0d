"""The doubly stochastic backbone (Slater 2009): scale every row and column to add up to one."""

import numpy as np
from scipy.sparse import csgraph, csr_array, diags_array
from scipy.sparse.linalg import cg, spsolve

from netsonde.backbones.edges import Array, Scored, ScoredGraph
from netsonde.backbones.forest import kruskal
from netsonde.errors import InputError

_TOLERANCE = 1e-11
_MOST_STEPS = 200
_THIN = 50
_MOST_WORK = 10**10  # entries visited by conjugate gradients, or 5,000 rounds if that is more


def doubly_stochastic(network: ScoredGraph) -> Scored:
    """Each edge's weight in the doubly stochastic scaling.

    Its own cut is the highest that leaves connected what was connected.
    """
    sources, targets, weights = network.edges.at(network.edges.weights > 0)
    count = network.count
    matrix = csr_array((weights, (sources, targets)), (count, count))
    matrix = matrix if network.directed else csr_array(matrix + matrix.T)
    _check_support(network, matrix)
    # A directed matrix is scaled as the symmetric one that has its rows and columns as nodes.
    offset = count * network.directed
    if network.directed:
        matrix = csr_array((weights, (sources, targets + offset)), (2 * count, 2 * count))
        matrix = csr_array(matrix + matrix.T)
    scales, links = _scales(matrix), network.links
    scores = links.weights * (scales[links.sources] * scales[links.targets + offset])
    # The digits past the solver's tolerance would split equal scores by the order of the rows.
    fractions, exponents = np.frexp(scores)
    scores = np.minimum(np.ldexp((fractions * 2**30).round() / 2**30, exponents), 1)

    def connecting() -> float:
        return float(scores[kruskal(network, scores, np.argsort(scores)[::-1])[0]].min(initial=1))

    return Scored(scores, least_score=connecting)


def _check_support(network: ScoredGraph, matrix: csr_array[np.float64]) -> None:
    """Refuse a matrix that lacks total support.

    There is a scaling just if each edge is in some pairing of all rows with all columns.
    """
    leaving, arriving = (end["degree"] > 0 for end in network.ends)
    partners = csgraph.maximum_bipartite_matching(matrix, perm_type="column")
    ids, problem = network.graph.nodes["id"], None
    if (one_way := leaving != arriving).any():
        node = int(one_way.argmax())
        problem = f"{ids[node]!r} has no {'incoming' if leaving[node] else 'outgoing'} edge"
    elif unpaired := np.count_nonzero(leaving & (partners < 0)):
        problem = f"its rows cannot each be paired with a column ({unpaired:,} are left over)"
    else:
        owners = np.zeros(network.count, np.int32)
        owners[partners[leaving]] = np.flatnonzero(leaving)
        swaps = csr_array((matrix.data, owners[matrix.indices], matrix.indptr), matrix.shape)
        labels = csgraph.connected_components(swaps, connection="strong")[1]
        entries = matrix.tocoo()
        if (lost := labels[entries.row] != labels[owners[entries.col]]).any():
            source, target = (ids[int(end[lost.argmax()])] for end in entries.coords)
            problem = f"the edge from {source!r} to {target!r} would have to weigh nothing"
    if problem:
        raise InputError(f"This network has no doubly stochastic scaling: {problem}.")


def _scales(matrix: csr_array[np.float64]) -> Array:
    """The factors of the rows and the columns.

    By Newton's method on their logarithms, where Sinkhorn's takes thousands of rounds.
    """
    used = np.diff(matrix.indptr) > 0
    rows = np.arange(len(used)).repeat(np.diff(matrix.indptr))
    scales = np.ones(len(used))
    for _ in range(30):
        scales = np.sqrt(scales / np.where(used, np.asarray(matrix @ scales), 1))
    # Conjugate gradients crawl along a thin graph, which is just the kind that factorises well.
    places = np.argsort(csgraph.reverse_cuthill_mckee(matrix, symmetric_mode=True))
    thin = np.abs(places[rows] - places[matrix.indices]).max(initial=0) < _THIN
    scaled = matrix.copy()
    rounds: list[int] = []
    most_rounds = max(_MOST_WORK // (matrix.nnz + 10 * len(used)), 5000)
    for _ in range(_MOST_STEPS):
        scaled.data = matrix.data * scales[rows] * scales[matrix.indices]
        sums = np.where(used, scales * np.asarray(matrix @ scales), 1)
        error = np.abs(sums - 1).max(initial=0)
        if error < _TOLERANCE:
            return scales
        # The shift keeps the step finite along directions in which the sums barely change.
        hessian = scaled + diags_array(sums + 1e-3 * error)
        if thin:
            step = np.asarray(spsolve(hessian.tocsc(), 1 - sums))
        elif (left := most_rounds - len(rounds)) > 0:
            enough = {"rtol": min(0.1, error**0.5), "atol": _TOLERANCE / 2}
            step = cg(
                hessian, 1 - sums, maxiter=left, callback=lambda _: rounds.append(1), **enough
            )[0]
        else:
            break
        scales *= np.exp(step / max(np.abs(step).max() / 2, 1))
    raise InputError(
        f"The doubly stochastic scaling did not converge: a row is still {error:.1g} from one. "
        "The weights span too many orders of magnitude."
    )
