"""The commands behind docs/results.md and docs/performance.md."""
