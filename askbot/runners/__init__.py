"""What wakes the loop: the real clock, a simulated one, or a queue that workers share."""
