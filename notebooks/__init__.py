"""The lessons, installed as `helpers.shipped_lessons`."""
