"""An independent computation of the interval of a share, with NumPy, SciPy and statsmodels."""

import numpy as np
from scipy import stats
from statsmodels.stats.proportion import proportion_confint


def estimate_share(counts, sizes):
    """Return share, low, high, texts and dispersion for an item with `counts` in texts of `sizes`."""
    counts, sizes = np.asarray(counts, dtype=float), np.asarray(sizes, dtype=float)
    share = counts.sum() / sizes.sum()
    variance = sum(
        (np.delete(counts, index).sum() / np.delete(sizes, index).sum() - share) ** 2 for index in range(len(sizes))
    )
    effective_size = min(share * (1 - share) / variance, sizes.sum()) if variance > 1e-20 else sizes.sum()
    effective_text_count = (sizes**1.5).sum() ** 2 / (sizes**3).sum()
    degrees_of_freedom = min(max(effective_text_count * 2 / 3, 2), len(sizes) - 1)
    # At this level, Wilson's interval uses the quantile of t instead of that of the normal distribution.
    alpha = 2 * stats.norm.sf(stats.t.ppf(0.975, degrees_of_freedom))
    low, high = proportion_confint(share * effective_size, effective_size, alpha, "wilson")
    estimate = {"share": share, "low": low, "high": high, "texts": len(sizes)}
    if counts.any():
        estimate["dispersion"] = abs(counts / counts.sum() - sizes / sizes.sum()).sum() / 2
    return estimate
