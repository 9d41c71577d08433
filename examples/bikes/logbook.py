"""A simulated week of a bike scheme, with the flaws that real logs have. No real trip or place is in it."""

import numpy as np
import pandas as pd

MONDAY = pd.Timestamp("2024-05-06")
# For each station: how many trips start there, the hours at which most do, and how many minutes one usually takes.
STATIONS = {
    "campus": (260, [9, 13, 16], 9),
    "harbour": (240, [14], 32),
    "market": (180, [11, 17], 14),
    "railway": (340, [8, 17], 11),
}


def simulated_log():
    """A row for each message from a dock. It is the same every time."""
    random = np.random.RandomState(8)
    trips = pd.concat([_trips_from(station, random) for station in STATIONS])
    trips = trips.sort_values("start", kind="stable", ignore_index=True)
    trips.insert(0, "trip", np.arange(len(trips)) + 1001)
    return _with_flaws(trips, random)


def _trips_from(station, random):
    count, peaks, usual_minutes = STATIONS[station]
    spread = 2.5 if len(peaks) == 1 else 1.0
    hours = (random.choice(peaks, count) + 0.5 + random.normal(0, spread, count)) % 24
    minutes_since_monday = (random.randint(0, 7, count) * 24 + hours) * 60
    is_rated = random.rand(count) < 0.4
    return pd.DataFrame(
        {
            "station": station,
            "start": MONDAY + pd.to_timedelta(minutes_since_monday.astype(int), unit="min"),
            "minutes": np.round(usual_minutes * random.lognormal(0, 0.5, count), 1),
            "rating": np.where(is_rated, random.randint(2, 6, count), np.nan),
        }
    )


def _with_flaws(trips, random):
    def some(share):
        return random.rand(len(trips)) < share

    is_sent_twice = (trips["station"] == "harbour") & some(0.7)
    is_retyped = (trips["station"] == "railway") & some(0.4)
    trips.loc[is_retyped, "station"] = "Railway "
    trips.loc[some(0.05), "station"] = trips["station"].str.upper()
    trips.loc[some(0.01), "station"] = np.nan
    trips.loc[some(0.04), "minutes"] = 0.2  # put straight back
    trips.loc[some(0.01), "minutes"] = 1440.0  # never docked
    trips.loc[some(0.02), "minutes"] = np.nan
    return pd.concat([trips, trips[is_sent_twice]]).sort_values("trip", kind="stable", ignore_index=True)
