"""Named jobs, run by cron expression."""
