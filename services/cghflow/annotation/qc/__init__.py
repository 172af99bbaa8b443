"""Quality control: an array's metrics, their limits and the verdict."""
