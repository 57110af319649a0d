"""The one HTTP layer: pacing, retries, and the guards on tokens, hosts and sizes."""
