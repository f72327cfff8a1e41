"""The data sets that ship with the course, installed as `helpers.shipped_data`."""
