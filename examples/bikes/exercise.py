"""Cleaning and grouping a table. Each rule that a case tests is stated in source.ipynb."""

import numpy as np
import pandas as pd
from logbook import MONDAY, simulated_log

from ex8_staff.exercise.definition import Exercise

exercise = Exercise("bikes", "Cleaning and grouping a table", gives=["logbook.py", "requirements.txt"])


def some_trips(random, count, **columns):
    """Sound trips, except in the columns that are given."""
    sound = {
        "trip": np.arange(count) + 101,
        "station": np.resize(["pier", "mill", "zoo", "pier"], count),
        "start": MONDAY + pd.to_timedelta(random.randint(0, 7 * 24 * 60, count), unit="min"),
        "minutes": random.randint(20, 600, count) / 10,
        "rating": random.randint(1, 6, count).astype(float),
    }
    return pd.DataFrame(sound | columns)


@exercise.function(returns="tidy")
def tidy_names(names):
    return names.str.strip().str.lower()


tidy_names.part(1, "Tidy names", 15, hint="The methods under `names.str` keep the labels, and skip what is missing.")


@tidy_names.cases
def spellings(random):
    yield {"names": pd.Series(["Pier", " pier", "PIER ", "old mill"])}
    yield {"names": pd.Series(["Zoo", np.nan, "  Old Mill  "], index=[7, 2, 5])}
    yield {"names": pd.Series(random.choice(["Zoo", " MILL", "pier ", "West Gate"], 30))}


@exercise.function(returns="trips")
def valid_trips(log):
    first = log.drop_duplicates("trip")
    is_valid = first["station"].notna() & first["minutes"].between(1, 180)
    return first[is_valid].reset_index(drop=True)


valid_trips.part(2, "Valid trips", 25, hint="Take the rules one at a time, in the order in which they are listed.")


@valid_trips.cases
def logs(random):
    """A small case for each rule, so that the first one that fails shows which rule is broken."""
    yield {"log": some_trips(random, 5, minutes=[0.9, 1, 180, 180.1, np.nan])}
    yield {"log": some_trips(random, 3, station=["pier", np.nan, "zoo"], rating=[np.nan, 4, 5])}
    yield {"log": some_trips(random, 4, trip=[107, 102, 107, 105], minutes=[12, 8, 13, 8.0])}
    yield {"log": some_trips(random, 3, trip=[101, 101, 102], minutes=[0.5, 9, 20])}
    yield {"log": some_trips(random, 3, trip=[101, 101, 102], station=[np.nan, "pier", "zoo"])}
    yield {"log": some_trips(random, 40, trip=np.arange(40) * 7 % 30).set_axis(range(80, 0, -2))}


@exercise.function(returns="summary")
def by_station(trips):
    return trips.groupby("station").agg(
        trips=("trip", "size"), median_minutes=("minutes", "median"), mean_rating=("rating", "mean")
    )


by_station.part(
    3, "A row for each station", 25, any_order=True, hint="Build each column by itself first, then join them."
)


@by_station.cases
def stations(random):
    yield {"trips": some_trips(random, 5, minutes=[4, 10, 7, 6, 50.0], rating=[5, np.nan, 3, np.nan, 2])}
    yield {"trips": some_trips(random, 41, rating=np.resize([1, 5, np.nan, 4, 5, 2, 5], 41))}


@by_station.mistake("`trips` counts only the trips that have a rating.", hint="`count` skips missing values.")
def counts_ratings(trips):
    return by_station(trips).assign(trips=trips.groupby("station")["rating"].count())


@exercise.function(returns="counts")
def by_hour(trips):
    return trips["start"].dt.hour.value_counts().reindex(range(24), fill_value=0)


by_hour.part(4, "Trips in each hour", 15, hint="An hour with no trips forms no group, so `reindex` must add it.")


@by_hour.cases
def days(random):
    starts = pd.to_datetime(["2024-05-06 08:59", "2024-05-06 23:40", "2024-05-07 00:00", "2024-05-07 08:05"])
    yield {"trips": some_trips(random, 4, start=starts, rating=[np.nan, 3, 4, 5])}
    yield {"trips": some_trips(random, 60)}


log = simulated_log()
trips = valid_trips(log.assign(station=tidy_names(log["station"])))
busiest = exercise.variable("busiest", by_station(trips)["trips"].idxmax())
busiest.part(5, "The busiest station", 5)


@busiest.mistake("That station has the most rows in the raw log, but a row is not a trip.")
def most_rows():
    return log["station"].value_counts().idxmax()


exercise.question(
    "q1",
    "Two stations' days",
    15,
    [
        "Plots trips against the hour for both stations, on one pair of axes",
        "Labels both axes, and says which line is which",
        "Reads two rush hours at the railway and one afternoon peak at the harbour, and times the van by them",
    ],
)
