from numba import njit

from netsonde.backbones.nc_score import z_score


@njit
def compiled_z(n, a, b, total, by_variance):
    """The package's score, which only compiled code can call."""
    return z_score(n, a, b, total, by_variance)
