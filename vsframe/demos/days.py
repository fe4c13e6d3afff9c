"""The days of Mitchell's EnjoySport, on which several demos learn."""

from vsframe import Categorical, Schema

ENJOYSPORT = Schema(
    [
        Categorical("Sky", ["Sunny", "Cloudy", "Rainy"]),
        Categorical("AirTemp", ["Warm", "Cold"]),
        Categorical("Humidity", ["Normal", "High"]),
        Categorical("Wind", ["Strong", "Weak"]),
        Categorical("Water", ["Warm", "Cool"]),
        Categorical("Forecast", ["Same", "Change"]),
    ]
)
DAYS = tuple(ENJOYSPORT.instances())
