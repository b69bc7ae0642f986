import numpy as np

from suite.precip.methods import ridge


def test_a_known_law_is_found_in_parts_and_not_carried_beyond_the_data(monkeypatch):
    monkeypatch.setattr(ridge, "VALUES_PER_PART", 1000)
    features = np.random.default_rng(0).uniform(0, 100, (20_000, 2))
    state = ridge.fit_ridge(features, 1 + 2 * features[:, 0] + 3 * np.sqrt(features[:, 1]), penalty=0)
    # The third column is one that a later version might add.
    estimated = ridge.predict_ridge(state, np.array([[10.0, 16, 7], [500, 16, 7]]))
    np.testing.assert_allclose(estimated, [33, 213], atol=0.05)
