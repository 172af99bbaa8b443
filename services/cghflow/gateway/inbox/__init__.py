"""The watched folder, and the outbox that its results go to."""
