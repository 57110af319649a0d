"""The methods by name. Each is imported on first use."""

METHODS = {
    "nc": "noise_corrected:noise_corrected",
    "disparity": "disparity:disparity",
    "hss": "salience:high_salience",
    "doubly_stochastic": "stochastic:doubly_stochastic",
    "polya": "polya:polya",
    "mst": "forest:spanning_forest",
    "naive": "simple:naive",
    "mlf": "simple:marginal_likelihood",
    "lans": "simple:locally_adaptive",
    "metric": "detours:metric",
    "ultrametric": "detours:ultrametric",
}
CORRECTIONS = ("bonferroni", "holm", "fdr", "fdr_dependent")
