"""Edge scores that tell signal from noise."""
